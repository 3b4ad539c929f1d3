//! A smoke report in the XML that CI systems display.

use std::path::Path;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{Checked, Outcome, Report};
use crate::base::error::{Error, Result};

impl Report<'_> {
    /// A program that was not run counts as skipped, or as failed if a GPU was required.
    pub fn write_junit(&self, path: &Path, require_gpu: bool) -> Result<()> {
        let case = |Checked { name, outcome }: &Checked| {
            let (mut status, message) = match outcome {
                Outcome::Passed => return TestCase::new(name, TestCaseStatus::success()),
                Outcome::Compiled if require_gpu => {
                    (TestCaseStatus::non_success(NonSuccessKind::Failure), "no GPU")
                }
                Outcome::Compiled => (TestCaseStatus::skipped(), "compiled, not run"),
                Outcome::Failed { reason } => {
                    (TestCaseStatus::non_success(NonSuccessKind::Failure), reason.as_str())
                }
            };
            status.set_message(message);
            TestCase::new(name, status)
        };
        let mut suite = TestSuite::new(format!("llvm{}-cuda{}", self.toolchain.llvm, self.toolchain.cuda));
        suite.add_test_cases(self.programs.iter().map(case));
        let mut report = quick_junit::Report::new("cuclang smoke");
        report.add_test_suite(suite);
        report.serialize(fs_err::File::create(path)?).map_err(|error| Error::foreign(&error))
    }
}
