//! Units and their graph, with no renderer or with a stand-in for one.

use crate::harness::{Scratch, WEB, alarms, findings, project};

const BAD_PROBE: &str = "          readinessProbe: {httpGet: {port: admin}}\n";
const SCALER: &str = "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},
  spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}\n";

fn overlays(base: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("base/web.yaml", base).write("base/kustomization.yaml", "resources: [web.yaml]\n");
    for name in ["dev", "prod"] {
        scratch.write(&format!("{name}/kustomization.yaml"), format!("namespace: {name}\nresources: [../base]\n"));
    }
    scratch
}

#[test]
fn the_bundled_repository_has_one_mistake() {
    let report = Scratch::new().report(&[project("fixtures/repository").to_str().unwrap()]);
    assert_eq!(findings(&report).len(), 1);
    assert_eq!(findings(&report)[0]["rule"], "config-patch-matches-nothing");
}

#[test]
fn a_mistake_in_a_base_is_one_finding_and_the_summary_says_what_was_not_rendered() {
    let scratch = overlays(&format!("{WEB}{BAD_PROBE}"));
    let report = scratch.report(&["."]);
    assert_eq!(alarms(&report), ["config-port-name-unknown base/web.yaml:13"]);
    assert_eq!(findings(&report)[0]["notes"][0], "deployed by dev, prod");
    assert!(scratch.run(&["check", "."]).stdout.contains("not rendered: dev (and 1 more): kustomize is not on PATH"));
    assert_eq!(alarms(&scratch.report(&["prod"])), alarms(&report));
}

#[test]
fn the_last_line_says_that_a_unit_was_not_rendered() {
    let scratch = Scratch::new();
    let last_line = || scratch.run(&["check", "."]).stdout.lines().last().unwrap().to_owned();
    scratch.write("kustomization.yaml", "resources: [web.yaml, 'https://git.example/shop//base?ref=v1']\n");
    scratch.write("web.yaml", WEB);
    assert_eq!(last_line(), "No findings in what was checked, but 1 unit was not rendered.");
    scratch.write("web.yaml", format!("{WEB}          env: [{{name: PORT, value: 80}}]\n"));
    assert_eq!(last_line(), "Found 1 error; 1 unit was not rendered.");
}

#[test]
fn a_folder_that_many_overlays_miss_is_one_finding_and_one_more_overlay_is_news() {
    let scratch = Scratch::new();
    scratch.write("apps/eu/prod/kustomization.yaml", "resources: [../../../base, own.yaml]\n");
    scratch.write("dev/kustomization.yaml", "resources: [../base, own.yaml]\n");
    let report = scratch.report(&["dev", "apps"]);
    let shared: Vec<_> = findings(&report).iter().filter(|finding| finding["count"] == 2).collect();
    assert_eq!((findings(&report).len(), shared.len()), (3, 1), "{report:#}");
    assert_eq!(shared[0]["notes"][0], "symptom: nothing is deployed by apps/eu/prod and dev");
    assert_eq!(shared[0]["labels"][1]["path"], "dev/kustomization.yaml");

    scratch.run(&["check", ".", "--write-baseline", "known.json"]);
    scratch.write("test/kustomization.yaml", "resources: [../base]\n");
    let news = alarms(&scratch.report(&[".", "--baseline", "known.json"]));
    assert_eq!(news, ["config-path-missing apps/eu/prod/kustomization.yaml:1"]);
}

#[test]
fn a_report_never_replaces_a_file_that_a_unit_leads_to() {
    let scratch = overlays(WEB);
    let run = scratch.run(&["check", "prod", "--report", "json=base/web.yaml"]);
    assert_eq!((run.code, scratch.read("base/web.yaml").as_str()), (2, WEB));
}

#[test]
fn what_a_build_would_fill_in_is_not_judged_without_it() {
    let scratch = overlays(
        "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: web},
  roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: ServiceAccount, name: web}]}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}
---
{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, spec: {defaultBackend: {service: {name: unset, port: {number: 80}}}}}
",
    );
    assert_eq!(alarms(&scratch.report(&["."])), ["config-reference-missing base/web.yaml:6"]);
    scratch.write(
        "base/kustomization.yaml",
        "resources: [web.yaml]\nreplacements: [{targets: [{select: {kind: Ingress}}]}]\n",
    );
    assert!(alarms(&scratch.report(&["."])).is_empty());
}

#[test]
fn an_unrelated_folders_autoscaler_is_not_seen() {
    let scratch = Scratch::new();
    scratch.write("a/web.yaml", format!("{WEB}  replicas: 2\n")).write("b/web.yaml", format!("{WEB}---\n{SCALER}"));
    assert!(findings(&scratch.report(&["."])).is_empty());
    scratch.write("b/web.yaml", SCALER);
    assert_eq!(findings(&scratch.report(&["."]))[0]["rule"], "config-hpa-replicas-conflict");
}

#[test]
fn a_fix_is_unsafe_where_a_patch_refers_to_the_object() {
    let job = "apiVersion: batch/v1beta1\nkind: CronJob\nmetadata: {name: report}\n";
    let scratch = overlays(job);
    assert_eq!(findings(&scratch.report(&["."]))[0]["fix"]["safe"], true);
    scratch.write("prod/kustomization.yaml", "resources: [../base]\npatches: [{path: patch.yaml}]\n");
    scratch.write("prod/patch.yaml", format!("{job}spec: {{suspend: true}}\n")).run(&["check", ".", "--fix"]);
    assert_eq!(
        [scratch.read("base/web.yaml"), scratch.read("prod/patch.yaml")].map(|it| it.contains("v1beta1")),
        [true; 2]
    );
}

#[test]
fn a_cycle_and_a_path_outside_leave_the_other_units_checked() {
    let scratch = overlays(&format!("{WEB}{BAD_PROBE}"));
    scratch.write("a/kustomization.yaml", "resources: [../b]\n").write("b/kustomization.yaml", "resources: [../a]\n");
    scratch.write("c/kustomization.yaml", "resources: [../../outside.yaml]\n").write(".git/HEAD", "");
    let mut found = alarms(&scratch.report(&["."]));
    found.sort();
    let unsafe_paths = ["b", "c"].map(|name| format!("config-path-unsafe {name}/kustomization.yaml:1"));
    assert_eq!(found, [&unsafe_paths[0], &unsafe_paths[1], "config-port-name-unknown base/web.yaml:13"]);
}

#[test]
fn a_file_that_git_tracks_is_checked_though_it_is_ignored() {
    let scratch = Scratch::new();
    scratch.write(".gitignore", "dist/\n").write("dist/web.yaml", format!("{WEB}{BAD_PROBE}")).commit();
    scratch.write("dist/untracked.yaml", format!("{WEB}{BAD_PROBE}"));
    assert_eq!(alarms(&scratch.report_with_tools(&["."])), ["config-port-name-unknown dist/web.yaml:13"]);
}

#[test]
fn the_settings_join_units_or_skip_them() {
    let scratch = overlays(&format!("{WEB}  replicas: 2\n"));
    scratch.write("scaling/web.yaml", SCALER).write("old/web.yaml", format!("{WEB}{BAD_PROBE}"));
    let units = "[[unit]]\npath = 'prod'\ncluster = 'one'\n[[unit]]\npath = 'scaling'\ncluster = 'one'\n[[unit]]\npath = 'old'\nskip = true\n";
    let report = scratch.write("planelint.toml", units).report(&["."]);
    let rules: Vec<_> = findings(&report).iter().map(|finding| &finding["rule"]).collect();
    assert_eq!(rules, ["config-hpa-replicas-conflict"]);
    assert!(scratch.run(&["check", "."]).stdout.contains("not checked: old: the settings skip it"));
}

#[cfg(unix)]
fn with_kustomize(scratch: &Scratch, version: &str, build: &str) -> serde_json::Value {
    scratch.report_with_path(kustomize(version, build).path(""), &["."])
}

/// A folder with a stand-in for the tool.
#[cfg(unix)]
fn kustomize(version: &str, build: &str) -> Scratch {
    use std::os::unix::fs::PermissionsExt;
    let tools = Scratch::new();
    tools.write("kustomize", format!("#!/bin/sh\nif [ \"$1\" = version ]; then echo {version}; exit; fi\n{build}\n"));
    std::fs::set_permissions(tools.path("kustomize"), std::fs::Permissions::from_mode(0o755)).unwrap();
    tools
}

#[cfg(unix)]
#[test]
fn a_tool_that_hangs_or_is_too_old_is_reported_and_the_sources_are_still_checked() {
    let scratch = overlays(&format!("{WEB}{BAD_PROBE}"));
    let old = with_kustomize(&scratch, "v3.8.1", "exit 1");
    assert_eq!(alarms(&old), ["config-port-name-unknown base/web.yaml:13"]);
    assert!(old["units"][0]["reason"].as_str().unwrap().contains("too old"));
    let hung = with_kustomize(scratch.write("planelint.toml", "render-seconds = 2\n"), "v5.0.0", "exec /bin/sleep 600");
    assert_eq!(hung["units"][0]["reason"], "kustomize ran out of time");
    assert_eq!(alarms(&hung).len(), 3);
}

#[cfg(unix)]
#[test]
fn a_fix_renders_no_unit_that_it_left_alone_again() {
    let scratch = Scratch::new();
    scratch.write("app/kustomization.yaml", "resources: [web.yaml]\n").write("app/web.yaml", WEB);
    scratch.write("plain/a.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, labels: {tier: 1}}\n");
    let build = format!("echo built >> '{}'; printf '{WEB}'", scratch.path("calls").display());
    let report = scratch.report_with_path(kustomize("v5.0.0", &build).path(""), &[".", "--fix"]);
    assert_eq!((&report["fixed"][0]["fixes"], scratch.read("calls").as_str()), (&1.into(), "built\n"));
}

#[cfg(unix)]
#[test]
fn facts_are_those_of_the_units_and_of_what_they_deploy() {
    let scratch = overlays(WEB);
    let tools = kustomize("v5.0.0", &format!("printf '{}'", WEB.replacen("{name: web}", "{name: eu-web}", 1)));
    let facts = |flags: &[&str]| {
        let output = scratch.command(&[&["facts", "."], flags].concat()).env("PATH", tools.path("")).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let rendered = facts(&[]);
    assert!(rendered.contains("base/web.yaml:1:1\n  | Deployment eu-web, deployed by "), "{rendered}");
    assert!(!facts(&["--no-render"]).contains("eu-web"));
    scratch.write("base/kustomization.yaml", "resources: [gone.yaml]\n");
    assert!(facts(&[]).contains("(meets the `where` of config-path-missing)"), "{}", facts(&[]));
}

#[cfg(unix)]
#[test]
fn no_tool_is_run_on_a_remote_base_or_a_plugin() {
    let scratch = Scratch::new();
    scratch.write("remote/kustomization.yaml", "resources: ['github.com/acme/base?ref=v1']\n");
    scratch.write("patch/kustomization.yaml", "patches: [{path: 'https://example.com/patch.yaml'}]\n");
    scratch
        .write("plugin/kustomization.yaml", "generators: [run.yaml]\n")
        .write("plugin/run.yaml", "{apiVersion: acme/v1, kind: Run}");
    let report = with_kustomize(&scratch, "v5.0.0", "exit 1");
    assert!(findings(&report).is_empty(), "{report:#}");
    assert_eq!(report["units"].as_array().unwrap().iter().filter(|unit| unit["checked"] == "sources").count(), 3);
}

#[test]
fn the_applications_past_the_limit_of_a_set_are_listed_as_not_checked() {
    let elements: Vec<_> = (0..2001).map(|number| format!("{{shard: s{number}}}")).collect();
    let set = format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: shards}}\nspec:\n  \
         generators: [{{list: {{elements: [{}]}}}}]\n  template:\n    metadata: {{name: '{{{{shard}}}}'}}\n    spec:\n      \
         project: default\n      destination: {{name: '{{{{shard}}}}'}}\n      \
         source: {{repoURL: 'https://git.example/other.git', path: 'shards/{{{{shard}}}}'}}\n",
        elements.join(", ")
    );
    let report = Scratch::new().write("set.yaml", set).report(&[".", "--no-render"]);
    let mut units = report["units"].as_array().unwrap().iter();
    let rest = units.find(|unit| unit["name"].as_str().unwrap().contains("{{shard}}")).unwrap();
    assert_eq!(rest["checked"], "not");
}
