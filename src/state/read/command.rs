//! The command line that a transcript shows above kubectl's output.

use crate::manifest::is_cluster_scoped;
use crate::state::kinds;
use crate::state::recording::Scope;

const PROMPT_ENDS: [char; 7] = ['$', '#', '>', '%', '+', '❯', '➜'];
const SHORT_FLAGS_WITH_VALUES: [&str; 7] = ["-L", "-c", "-l", "-n", "-o", "-s", "-v"];
const LONG_FLAGS_WITH_VALUES: &[&str] = &[
    "--as",
    "--as-group",
    "--chunk-size",
    "--cluster",
    "--container",
    "--context",
    "--field-selector",
    "--for",
    "--kubeconfig",
    "--label-columns",
    "--limit-bytes",
    "--namespace",
    "--output",
    "--request-timeout",
    "--selector",
    "--server",
    "--since",
    "--since-time",
    "--sort-by",
    "--tail",
    "--token",
    "--types",
    "--user",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Command {
    pub verb: String,
    /// The words after the verb that are not flags.
    pub words: Vec<String>,
    pub namespace: Option<String>,
    pub container: Option<String>,
    pub is_previous: bool,
    is_everywhere: bool,
    is_filtered: bool,
}

impl Command {
    pub fn parse(line: &str) -> Option<Self> {
        if !["get ", "describe ", "logs ", "events"].iter().any(|verb| line.contains(verb)) {
            return None;
        }
        let words: Vec<_> = line.split_whitespace().collect();
        let is_client =
            |word: &&str| matches!(word.rsplit(['.', '/', '$', '#', '>']).next(), Some("kubectl" | "oc" | "k"));
        let start = words.iter().take(8).position(is_client)?;
        let mut prompt = words[..start].iter().filter(|word| !["sudo", "microk8s", "minikube", "k3s"].contains(word));
        if !prompt.next_back().is_none_or(|last| last.ends_with(PROMPT_ENDS)) {
            return None;
        }
        let (mut command, mut words) = (Self::default(), words[start + 1..].iter().copied());
        while let Some(word) = words.next() {
            let (flag, value) = flag_and_value(word, &mut words);
            match flag {
                "|" => {
                    command.is_filtered = true;
                    break;
                }
                "-n" | "--namespace" => command.namespace = value.map(str::to_owned),
                "-c" | "--container" => command.container = value.map(str::to_owned),
                "-p" | "--previous" => command.is_previous = true,
                "-A" | "--all-namespaces" => command.is_everywhere = true,
                "-l" | "--selector" | "--field-selector" => command.is_filtered = true,
                _ if flag.starts_with('-') => {}
                _ if command.verb.is_empty() => command.verb = word.to_owned(),
                _ => command.words.push(word.to_owned()),
            }
        }
        ["get", "describe", "logs", "events"].contains(&command.verb.as_str()).then_some(command)
    }

    /// The one resource that it asks for, as it was typed.
    pub fn resource(&self) -> Option<&str> {
        let first = self.words.first().filter(|word| !word.contains(',') && *word != "all" && self.verb != "logs")?;
        first.split('/').next()
    }

    pub fn kind(&self) -> Option<&'static str> {
        kinds::named(self.resource()?)
    }

    /// Where it lists every object of its kinds. None if it picks some.
    pub fn scope(&self) -> Option<Scope> {
        let picks = self.is_filtered || self.words.len() != 1 || self.words[0].contains('/');
        let namespace = Scope::Namespace(self.namespace.as_deref().map(Into::into));
        (!picks).then_some(if self.is_everywhere { Scope::Everywhere } else { namespace })
    }

    /// The same for one kind, which may know no namespaces.
    pub fn scope_of(&self, kind: &str) -> Option<Scope> {
        self.scope().map(|scope| if is_cluster_scoped("", kind) { Scope::Everywhere } else { scope })
    }
}

/// A value follows `=`, a space, or a short flag at once, as in `-nshop`.
fn flag_and_value<'w>(word: &'w str, later: &mut impl Iterator<Item = &'w str>) -> (&'w str, Option<&'w str>) {
    match word.split_at_checked(2).filter(|(flag, _)| SHORT_FLAGS_WITH_VALUES.contains(flag)) {
        Some((flag, "")) => (flag, later.next()),
        Some((flag, value)) => (flag, Some(value.trim_start_matches('='))),
        None if LONG_FLAGS_WITH_VALUES.contains(&word) => (word, later.next()),
        None => word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_known_behind_any_prompt_but_not_in_a_sentence() {
        for line in [
            "$ kubectl get po -n shop",
            "me@box:~$ sudo kubectl --namespace=shop get pods -o wide",
            "PS C:\\> k get pod -n shop",
            "kubectl --as jo get pods -nshop -L app -owide",
        ] {
            let command = Command::parse(line).unwrap();
            assert_eq!((command.kind(), command.scope()), (Some("Pod"), Some(Scope::Namespace(Some("shop".into())))));
        }
        assert_eq!(Command::parse("then I ran kubectl get pods"), None);
    }

    #[test]
    fn the_value_of_a_flag_is_not_the_name_of_a_pod() {
        let command = Command::parse("kubectl logs --tail 20 --since 10m -f web-0 -c=app").unwrap();
        assert_eq!((command.words, command.container), (vec!["web-0".to_owned()], Some("app".to_owned())));
    }

    #[test]
    fn a_name_a_selector_or_a_pipe_makes_a_list_partial() {
        for line in [
            "kubectl get pods web-0",
            "kubectl get pod/web-0",
            "kubectl get pods -l app=web",
            "kubectl get pods -lapp=web",
            "kubectl get pods | head",
        ] {
            assert_eq!(Command::parse(line).unwrap().scope(), None, "{line}");
        }
    }
}
