//! Paths into an object, as rules write them: `spec.ports[*].name`, `metadata.annotations["a.b/c"]`.

use super::yaml::Node;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path {
    /// Whether it starts at the object, with `$`, rather than at the node of the fact.
    pub from_root: bool,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Key(String),
    Index(usize),
    /// Every item of a list, or every value of a map.
    Every,
    /// The first item in which a key has a value.
    Having(String, String),
}

/// A node that a path led to.
pub struct Reached<'a> {
    pub node: Node<'a>,
    /// The path without wildcards. A list item goes by its `name`, which survives reordering.
    pub trail: String,
}

impl Path {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut path = Self { from_root: text.starts_with('$'), steps: Vec::new() };
        let mut rest = text.strip_prefix('$').unwrap_or(text);
        if text == "." {
            return Ok(path);
        }
        if text.is_empty() {
            return Err("a path cannot be empty; `.` is the node itself".into());
        }
        while !rest.is_empty() {
            let (step, after) = match rest.strip_prefix('[') {
                Some(inside) => bracket(inside)?,
                None if rest.len() == text.len() => key(rest)?,
                None => key(rest.strip_prefix('.').ok_or_else(|| format!("expected `.` or `[` before `{rest}`"))?)?,
            };
            path.steps.push(step);
            rest = after;
        }
        Ok(path)
    }

    pub fn has_wildcard(&self) -> bool {
        self.steps.contains(&Step::Every)
    }

    /// Without a wildcard this gives exactly one node, which may be absent.
    pub fn follow<'a>(&self, root: Node<'a>, here: Node<'a>) -> Vec<Reached<'a>> {
        let mut reached = vec![Reached { node: if self.from_root { root } else { here }, trail: String::new() }];
        for step in &self.steps {
            let mut next = Vec::new();
            for Reached { node, trail } in reached {
                let entry = |key: &str, node| match key {
                    _ if key.contains(['.', '[']) => Reached { node, trail: format!("{trail}[\"{key}\"]") },
                    _ if trail.is_empty() => Reached { node, trail: key.to_owned() },
                    _ => Reached { node, trail: format!("{trail}.{key}") },
                };
                let item = |index: usize, node: Node<'a>| match node.get("name").field(crate::fact::Type::Text).value {
                    Some(name) => Reached { node, trail: format!("{trail}[name={name}]") },
                    None => Reached { node, trail: format!("{trail}[{index}]") },
                };
                match step {
                    Step::Key(key) => next.push(entry(key, node.get(key))),
                    Step::Index(index) => next.push(item(*index, step.take(node))),
                    Step::Having(..) => next.push(item(0, step.take(node))),
                    Step::Every => {
                        next.extend(node.items().enumerate().map(|(index, node)| item(index, node)));
                        next.extend(node.entries().map(|(key, node)| entry(key, node)));
                    }
                }
            }
            reached = next;
        }
        reached
    }

    /// Follows a path that has no wildcard.
    pub fn find<'a>(&self, root: Node<'a>, here: Node<'a>) -> Node<'a> {
        self.steps.iter().fold(if self.from_root { root } else { here }, |node, step| step.take(node))
    }
}

impl Step {
    /// The child that this step names. A wildcard names none.
    pub fn take<'a>(&self, node: Node<'a>) -> Node<'a> {
        let child = match self {
            Self::Key(key) => Some(node.get(key)),
            Self::Index(index) => node.items().nth(*index),
            Self::Having(key, value) => node.items().find(|item| item.get(key).text() == Some(value)),
            Self::Every => None,
        };
        child.unwrap_or(node.absent())
    }
}

fn key(text: &str) -> Result<(Step, &str), String> {
    let (key, rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
    match key {
        "" => Err("a key is missing beside a `.`".into()),
        "*" => Ok((Step::Every, rest)),
        _ if key.contains(['/', '"', '\'', ']', '*', ' ']) => {
            Err(format!("`{key}` is not a plain key; quote the whole key, as in `annotations[\"example.com/team\"]`"))
        }
        _ => Ok((Step::Key(key.to_owned()), rest)),
    }
}

fn bracket(text: &str) -> Result<(Step, &str), String> {
    for (quote, close) in [('"', "\"]"), ('\'', "']")] {
        if let Some(quoted) = text.strip_prefix(quote) {
            let (key, rest) =
                quoted.split_once(close).ok_or_else(|| format!("a quoted key needs a closing `{close}`"))?;
            return Ok((Step::Key(key.to_owned()), rest));
        }
    }
    let (inside, rest) = text.split_once(']').ok_or("a `[` is not closed")?;
    let step = match (inside.split_once('='), inside.parse()) {
        _ if inside == "*" => Step::Every,
        (Some((key, value)), _) => Step::Having(key.to_owned(), value.to_owned()),
        (None, Ok(index)) => Step::Index(index),
        (None, Err(_)) => return Err(format!("`[{inside}]` must be `[*]`, `[0]`, `[name=VALUE]` or `[\"KEY\"]`")),
    };
    Ok((step, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_every_kind_of_step() {
        let text = "a: {x.y/z: 1}\nenv: [{name: A, value: 2}, {value: 3}]";
        let tree = super::super::yaml::parse(0, text, 0..text.len(), &mut 0).unwrap().tree.unwrap();
        let follow = |path| {
            let reached = Path::parse(path).unwrap().follow(tree.root(), tree.root().get("env"));
            reached.iter().map(|at| format!("{} {}", at.trail, at.node.text().unwrap_or("-"))).collect::<Vec<_>>()
        };
        assert_eq!(follow("$.a['x.y/z']"), [r#"a["x.y/z"] 1"#]);
        assert_eq!(follow("$.env[*].value"), ["env[name=A].value 2", "env[1].value 3"]);
        assert_eq!(follow("[name=A].value"), ["[name=A].value 2"]);
        assert_eq!(follow("[7].value"), ["[7].value -"]);
    }

    #[test]
    fn refuses_malformed_paths() {
        for path in ["", "a..b", "a.", "a[", "a[x]", "a[0]b", "$a", "labels.app.kubernetes.io/name", "a[\"b]"] {
            assert!(Path::parse(path).is_err(), "{path}");
        }
    }
}
