//! What the flags and settings for configs ask for.

use std::time::Duration;

use super::Failure;
use super::arguments::{self, Configs, kube_version};
use super::settings::{Settings, syntax};
use crate::deploy::Named;
use crate::manifest;
use crate::rule::located::Text;
use crate::rule::mistake::Mistake;
use crate::run::configs::{Fixing, Options};
use crate::server::Catalog;

impl Configs {
    pub fn options(&self, settings: &Settings, fixing: Option<Fixing>) -> Result<Options, Failure> {
        let file = &settings.file;
        let read = |text: &Text| {
            kube_version(text).map_err(|help| Mistake::new(text.span(), "this is not a version").help(help))
        };
        let written = file.kube_version.as_ref().map(read).transpose().map_err(|mistake| settings.refuse(mistake))?;
        let manifest = manifest::Options {
            kube_version: self.kube_version.or(written),
            namespace: self.namespace.clone().or_else(|| file.namespace.clone()),
            installer: self.installer.or(file.installer),
        };
        let context = file.context.iter().map(|path| settings.existing(path, "name a file or folder of configs"));
        let context = context.chain(self.context.iter().cloned().map(Ok)).collect::<Result<_, _>>()?;
        let folders = file.schemas.iter().map(|path| settings.existing(path, "name a folder of CRDs or JSON Schemas"));
        let unit = |unit: &syntax::Unit| {
            let existing = |path, help| Ok::<_, Failure>(settings.existing(path, help)?.to_string_lossy().into_owned());
            Ok::<_, Failure>(Named {
                path: existing(&unit.path, "name the folder of a chart, a kustomization or manifests")?,
                values: unit
                    .values
                    .iter()
                    .map(|path| existing(path, "name a values file"))
                    .collect::<Result<_, _>>()?,
                release: unit.release.clone(),
                namespace: unit.namespace.clone(),
                cluster: unit.cluster.clone(),
                kube_version: unit.kube_version.as_ref().map(read).transpose().map_err(|it| settings.refuse(it))?,
                installer: unit.installer,
                skip: unit.skip,
            })
        };
        Ok(Options {
            manifest,
            context,
            fixing,
            inputs: Vec::new(),
            catalog: Catalog { folders: folders.collect::<Result<_, _>>()? },
            base: None,
            units: file.unit.iter().map(unit).collect::<Result<_, _>>()?,
            no_render: file.render == Some(false),
            render_limit: file.render_seconds.map(|seconds| Duration::from_secs(seconds.get().into())),
        })
    }
}

impl arguments::Repository {
    pub fn add_to(&self, options: &mut Options) -> Result<(), Failure> {
        options.catalog.folders.extend_from_slice(&self.schemas);
        options.base.clone_from(&self.base);
        options.no_render |= self.no_render;
        match options.catalog.folders.iter().find(|folder| !folder.is_dir()) {
            Some(wrong) => Err(format!("--schemas: {} is not a folder", wrong.display()).into()),
            None => Ok(()),
        }
    }
}
