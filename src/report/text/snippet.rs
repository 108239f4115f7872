//! Presents the windows of one diagnostic to codespan-reporting as if they were whole files.

use std::ops::Range;

use codespan_reporting::diagnostic::{self, LabelStyle};
use codespan_reporting::files::{Error, Files};

use super::window::Window;
use crate::finding::Label;
use crate::report::style::Style;
use crate::report::words::{columns, wrap};
use crate::report::{Context, printable};

pub struct Snippets {
    files: Vec<File>,
    pub labels: Vec<diagnostic::Label<usize>>,
    /// The columns that line numbers fill.
    pub gutter: usize,
}

#[derive(Default)]
struct File {
    name: String,
    text: String,
    rows: Vec<Row>,
}

/// A line of `File::text`, and the place in the real file that it stands for.
struct Row {
    range: Range<usize>,
    line: usize,
    column: usize,
}

impl Snippets {
    pub fn new(labels: &[Label], primary_style: Style, context: &Context) -> Self {
        let gutter = labels.iter().map(|label| label.position.line.to_string().len()).max().unwrap_or(0);
        let mut snippets = Self { files: Vec::new(), labels: Vec::new(), gutter };
        let room = context.width.saturating_sub(gutter + " │ ".chars().count()).max(20);
        let mut ordered: Vec<&Label> = labels.iter().collect();
        ordered.sort_by_key(|label| (labels.iter().position(|other| other.path == label.path), label.position));
        for labels in ordered.chunk_by(|one, other| one.path == other.path) {
            let mut file = File { name: printable(&labels[0].path).into_owned(), ..File::default() };
            let mut can_share = false;
            for label in labels {
                let message = printable(&label.message);
                let window = Window::new(label.excerpt(), room, columns(&message));
                let (kind, style) = match label.primary {
                    true => (LabelStyle::Primary, primary_style),
                    false => (LabelStyle::Secondary, Style::Border),
                };
                let message = snippets.fitted(&message, &window, room, style, context.color);
                let is_one_line = !message.contains('\n');
                let shared = (can_share && is_one_line).then(|| file.share(&window.text, label)).flatten();
                let start = shared.unwrap_or_else(|| file.push(&window.text, label));
                can_share = is_one_line;
                let range = start + window.marked.start..start + window.marked.end;
                snippets.labels.push(diagnostic::Label::new(kind, snippets.files.len(), range).with_message(message));
            }
            snippets.files.push(file);
        }
        snippets
    }

    /// The renderer puts a message after its carets, whatever its length. One that is too long goes on below.
    fn fitted(&self, message: &str, window: &Window, room: usize, style: Style, color: bool) -> String {
        let carets_start = columns(&window.text[..window.marked.start]);
        let beside = carets_start + columns(&window.text[window.marked.clone()]).max(1) + 1;
        let (indent, lines) = if beside + columns(message) <= room || message.is_empty() {
            return message.to_owned();
        } else if beside + 40 <= room {
            (beside, wrap(message, room - beside, room - beside))
        } else {
            let indent = carets_start.min(room.saturating_sub(columns(message)));
            (indent, [vec![String::new()], wrap(message, room - indent, room - indent)].concat())
        };
        let border = format!("\n{:1$} {2} {3:indent$}", "", self.gutter, Style::Border.paint("│", color), "");
        let lines: Vec<_> = lines.iter().map(|line| style.paint(line, color).to_string()).collect();
        lines.join(&border)
    }

    fn file(&self, id: usize) -> Result<&File, Error> {
        self.files.get(id).ok_or(Error::FileMissing)
    }

    fn row(&self, id: usize, index: usize) -> Result<&Row, Error> {
        let rows = &self.file(id)?.rows;
        rows.get(index).ok_or(Error::LineTooLarge { given: index, max: rows.len() })
    }
}

impl File {
    /// Where the last row starts, if it already shows this label's line in the same way.
    fn share(&mut self, text: &str, label: &Label) -> Option<usize> {
        let last = self.rows.last_mut().filter(|last| last.line as u64 == label.position.line)?;
        if self.text[last.range.clone()].strip_suffix('\n') != Some(text) {
            return None;
        }
        if label.primary {
            last.column = label.position.column as usize;
        }
        Some(last.range.start)
    }

    /// Adds a row, and returns where it starts.
    fn push(&mut self, text: &str, label: &Label) -> usize {
        let (line, column) = (label.position.line as usize, label.position.column as usize);
        // The renderer draws its gap mark in place of two or more rows without a label.
        let fillers = if self.rows.last().is_some_and(|last| last.line + 1 != line) { 2 } else { 0 };
        let mut start = 0;
        for text in std::iter::repeat_n("", fillers).chain([text]) {
            start = self.text.len();
            self.text.extend([text, "\n"]);
            // The renderer panics on line 0.
            self.rows.push(Row { range: start..self.text.len(), line: line.max(1), column });
        }
        start
    }
}

impl<'a> Files<'a> for Snippets {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<&'a str, Error> {
        Ok(&self.file(id)?.name)
    }

    fn source(&'a self, id: usize) -> Result<&'a str, Error> {
        Ok(&self.file(id)?.text)
    }

    fn line_index(&'a self, id: usize, byte: usize) -> Result<usize, Error> {
        Ok(self.file(id)?.rows.partition_point(|row| row.range.end <= byte))
    }

    fn line_number(&'a self, id: usize, index: usize) -> Result<usize, Error> {
        Ok(self.row(id, index)?.line)
    }

    fn column_number(&'a self, id: usize, index: usize, _: usize) -> Result<usize, Error> {
        Ok(self.row(id, index)?.column)
    }

    fn line_range(&'a self, id: usize, index: usize) -> Result<Range<usize>, Error> {
        Ok(self.row(id, index)?.range.clone())
    }
}
