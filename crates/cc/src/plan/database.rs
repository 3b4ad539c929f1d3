//! `-MJ`: the entries of a compilation database.

use super::{Plan, write};
use crate::args::{Kind, Side};

impl Plan<'_> {
    /// Each call of clang's driver starts the file anew, so each gets its own, and they are joined.
    pub(super) fn write_database_entries(&mut self) {
        let build = self.build;
        let Some(database) = &build.invocation.database_entry else { return };
        let mut parts = Vec::new();
        for unit in build.units.iter().filter(|unit| unit.host().is_some()) {
            let part = unit.path("json");
            self.run([], build.clang_for(unit, Side::Host).lead(words!["-fdriver-only", "-MJ", part]));
            parts.push(part);
        }
        if parts.is_empty() {
            return;
        }
        // The call that compiles the files with no device code has the option as it was typed.
        let has_others = build.invocation.files().any(|file| file.kind != Kind::Cuda && file.is_source());
        parts.extend((has_others && !build.invocation.is_nvcc()).then(|| database.clone()));
        self.task(self.everything(), "Join the database's entries", move || {
            let texts = parts.iter().map(fs_err::read).collect::<Result<Vec<_>, _>>()?;
            write(Some(database), &texts.concat())
        });
    }
}
