//! The Go bridge's flags for taking documentation from a provider's repository. Scripts that pass them must run.

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
pub(crate) struct DocsFlags {
    #[arg(long = "fullDocs", hide = true, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    full_docs: Option<String>,
    #[arg(long = "upstreamRepoPath", hide = true)]
    upstream_repo_path: Option<String>,
    #[arg(long = "indexDocOutDir", hide = true)]
    index_doc_out_dir: Option<String>,
}

impl DocsFlags {
    /// What to tell a user who has given any of them.
    pub(crate) fn warning(&self) -> Option<&'static str> {
        let warning = "--fullDocs, --upstreamRepoPath and --indexDocOutDir do nothing; for the provider's own \
                       documentation, give --docs=registry or --docs=DIR";
        (*self != DocsFlags::default()).then_some(warning)
    }
}
