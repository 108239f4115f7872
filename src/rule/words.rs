//! Gathers the programs, roles, kinds of entity and effects that rule files define.

use super::mistake::Mistake;
use super::syntax::File;
use crate::cluster::Vocabulary;

/// A word that is defined again keeps its meaning, so a new built-in one breaks no file. A role gains programs.
pub fn define(vocabulary: &mut Vocabulary, file: &File) {
    for (name, program) in &file.programs {
        vocabulary.programs.entry(name.to_string()).or_insert_with(|| program.clone());
    }
    for (name, kind) in &file.entities {
        vocabulary.entities.entry(name.to_string()).or_insert_with(|| kind.clone());
    }
    for (name, role) in &file.roles {
        match vocabulary.role(name) {
            Some(known) => vocabulary.roles[known].1.programs.extend_from_slice(&role.programs),
            None => vocabulary.roles.push((name.to_string(), role.clone())),
        }
    }
    for (name, effect) in &file.effects {
        if vocabulary.effects.iter().all(|(known, _)| known != name.as_str()) {
            vocabulary.effects.push((name.to_string(), effect.clone()));
        }
    }
}

/// Refuses a definition that uses a word which no file defines.
pub fn check(vocabulary: &Vocabulary, file: &File) -> Result<(), Mistake> {
    for (name, effect) in &file.effects {
        if let Some(wider) = effect.narrows.as_ref().filter(|wider| vocabulary.effect(wider).is_none()) {
            let known = vocabulary.effects.iter().map(|(name, _)| name.as_str());
            return Err(Mistake::unknown(name.span(), "effect", wider, known));
        }
    }
    for (name, kind) in &file.entities {
        let mut neighbours = kind.neighbours().into_iter().flat_map(|(_, kinds)| kinds);
        if let Some(other) = neighbours.find(|other| !vocabulary.entities.contains_key(*other)) {
            let known = vocabulary.entities.keys().map(String::as_str);
            return Err(Mistake::unknown(name.span(), "kind of entity", other, known));
        }
    }
    Ok(())
}
