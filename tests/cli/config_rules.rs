//! Config rules that users write: paths, tables, checks and edits, and the mistakes that are refused.

use crate::harness::{Scratch, findings};

const HEAD: &str = "version = 1\nseverity = 'warning'\nhelp = 'h'\n";

const POD: &str = "apiVersion: v1
kind: Pod
metadata:
  name: web
  annotations: {example.com/team: shop, example.com/owner: '${OWNER}'}
spec:
  containers:
  - name: web
    image: old.example/web:1
    resources: {limits: {memory: 4Gi}}
    ports: [{containerPort: 80}, {name: admin, containerPort: 9000}]
  volumes: [{name: tmp, emptyDir: {}}]
";

#[test]
fn paths_and_tables_become_fields() {
    for (rule, messages) in [
        (
            "on = 'container'\nfields = { memory = 'resources.limits.memory', team = '$.metadata.annotations[\"example.com/team\"]' }\n\
             types.memory = 'quantity'\nwhere.memory.over = '2Gi'\nmessage = '{team} {memory}'",
            &["shop 4Gi"][..],
        ),
        (
            "on = 'container'\neach = 'ports[*]'\nfields.port = 'containerPort'\nsubject = ['port']\nmessage = '{item.path} {port}'",
            &["ports[0] 80", "ports[name=admin] 9000"],
        ),
        (
            "on = 'object'\nfields.ports = 'spec.containers[*].ports[*].containerPort'\ntypes.ports = 'number'\n\
             where.ports.under = 1024\nmessage = '{ports}'",
            &["80 and 9000"],
        ),
        (
            "on = 'workload'\nfields.dir = 'spec.volumes[0].emptyDir'\nwhere.dir.present = true\nmessage = '{dir.type}'",
            &["map"],
        ),
        ("on = 'object'\nfields.owner = 'metadata.annotations[\"example.com/owner\"]'\nmessage = 'unknown'", &[]),
        (
            "on = 'container'\nwhere.row.present = true\nmessage = '{moved}'\n\
             table = { same = ['repository'], rows = [{ repository = ['old.example/web'], moved = 'new.example/web' }] }",
            &["new.example/web"],
        ),
    ] {
        let scratch = Scratch::new();
        scratch.write("a.yaml", POD).write("mine.toml", format!("{HEAD}{rule}"));
        let report = scratch.report(&["a.yaml", "--rules", "mine.toml", "--select", "mine"]);
        assert_eq!(findings(&report).iter().map(|finding| &finding["message"]).collect::<Vec<_>>(), messages, "{rule}");
    }
}

#[test]
fn mistakes_are_refused_with_their_place() {
    let example = format!("[[example]]\nfires = {{}}\ninput = '''\n{}'''\n", POD.replace("'${OWNER}'", "me"));
    for (rule, complaint) in [
        ("on = 'object'\nfields.x = 'metadata.labels.example.com/team'".to_owned(), "quote the whole key"),
        ("on = 'object'\nfields.name = 'metadata.name'".to_owned(), "already has a field `name`"),
        ("on = 'object'\nfields.port = 'a'\ntypes.prot = 'number'".to_owned(), "did you mean `port`"),
        ("on = 'object'\nedit = { set = 'a[*]', value = 1, message = 'm' }".to_owned(), "move the wildcard"),
        ("on = 'object'\nedit = { set = 'a', message = 'm' }".to_owned(), "with a `value`"),
        (
            "on = 'object'\ntable = { same = ['kind'], rows = [{ kind = 'Pod' }, { kind = 'Pod' }] }".to_owned(),
            "an earlier row",
        ),
        ("on = 'object'\n[[check]]\non = 'request'\nmessage = 'm'".to_owned(), "this is a log fact"),
        ("needles = ['failed']\neach = 'a'".to_owned(), "only a config rule"),
        (format!("on = 'object'\nedit = {{ set = 'a', value = 1, message = 'm' }}\n{example}"), "after its fix"),
        (format!("on = 'object'\n{example}fixed = 'a: 1'"), "offers no fix"),
        ("on = 'object'\n[[example]]\nsilent = true\ninput = 'kind: Pod'".to_owned(), "has no object"),
    ] {
        let run = Scratch::new().write("mine.toml", format!("{HEAD}message = 'm'\n{rule}")).run(&["test", "mine.toml"]);
        let output = run.stdout + &run.stderr;
        assert!(run.code != 0 && output.contains(complaint) && output.contains("mine.toml:"), "{rule}\n{output}");
    }
}
