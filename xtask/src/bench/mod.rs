//! `cargo xtask bench`: terrabind beside its peers, in one run. docs/benchmarks.md describes each row.

mod editor;
mod first_steps;
mod functions;
mod growth;
mod measure;
mod peers;
mod preview;
mod projects;
mod rules;
mod stacks;
mod subject;

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::ValueEnum;

use self::first_steps::{LAST_RELEASE, Version};
use self::functions::Edit;
use self::measure::{Cost, megabytes};
use crate::{tools, workspace};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    tools: tools::Location,
    /// The rows to measure [default: all]
    rows: Vec<Row>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Row {
    Generate,
    Check,
    Source,
    BuildKubernetes,
    BuildKubernetesInProject,
    BuildAws,
    BuildServices,
    Synth,
    ScaleSchema,
    ScaleResources,
    ScaleCalls,
    FirstAws,
    ColdBuild,
    EditLoop,
    EditLoopAws,
    Editor,
    PlanStacks,
    PlanStacksParallel,
    PlanFunctions,
    EditFunction,
    LearnAws,
    RulesBuild,
    RulesSynth,
    Preview,
    ScalePreview,
}

/// Something to time. Several rows may show the same work, which is then done once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Work {
    GenerateAws,
    CheckAws,
    GenerateAwsWithCdktn,
    GenerateCopies(usize),
    BuildKubernetes,
    BuildKubernetesInProject,
    BuildKubernetesWithTerrars,
    BuildAws { features: &'static str },
    Synthesize(usize),
    SynthesizeWithCdktf(usize),
    FirstAws(Version),
    ColdBuild(Version),
    EditLoop,
    EditLoopAws,
    FirstCompletion,
    PlanStacks { parallel: usize },
    PlanStacksInALoop,
    PlanFunctions(Edit),
    BuildFunctions(Edit),
    LearnAws,
    BuildAwsWithRules,
    SynthesizeWithoutRules(usize),
    Preview { more_instances: usize },
    TerraformTest,
}

const CARGO: &str = "`cargo build --release` alone";
const LOOP: &str = "a shell loop of `init` and `plan`";
const WHOLE_AWS: Work = Work::BuildAws { features: "full" };
const SEVEN_SERVICES: Work = Work::BuildAws { features: "s3,iam,lambda,vpc,subnet,security,instance" };

pub fn run(options: &Options) -> Result<()> {
    let mut bench = Bench { tools: &options.tools, costs: HashMap::new(), preview_program: None };
    fs::create_dir_all(scratch(""))?;
    let rows = if options.rows.is_empty() { Row::value_variants() } else { &options.rows };

    let mut table = String::from("| Work | terrabind | Against | Ratio |\n| --- | --- | --- | --- |\n");
    let mut failures = 0;
    for row in rows {
        // One row's failure must not cost the others' figures, which take minutes.
        match bench.cells(*row) {
            Ok(cells) => table += &format!("| {} |\n", cells.join(" | ")),
            Err(error) => {
                eprintln!("error: {error:#}");
                failures += 1;
            }
        }
    }
    print!("{table}");
    if failures > 0 {
        bail!("{failures} of {} rows could not be measured", rows.len());
    }
    Ok(())
}

/// A path for the benchmarks' own files.
fn scratch(relative: &str) -> PathBuf {
    workspace::path("target/bench").join(relative)
}

fn grown(title: &str, large: Cost, small: Cost) -> [String; 4] {
    let (time, memory) = (large.seconds / small.seconds, large.peak_bytes as f64 / small.peak_bytes as f64);
    let ratio = format!("{time:.1}x the time, {memory:.1}x the memory");
    [title.into(), large.to_string(), format!("a tenth of it: {small}"), ratio]
}

struct Bench<'a> {
    tools: &'a tools::Location,
    costs: HashMap<Work, Cost>,
    /// The package of the rows about the preview, once it is built.
    preview_program: Option<PathBuf>,
}

impl Bench<'_> {
    fn cells(&mut self, row: Row) -> Result<[String; 4]> {
        use Work::*;
        match row {
            Row::Generate => self.race("Generate all of aws", GenerateAws, "cdktn", GenerateAwsWithCdktn),
            Row::Check => self.share("`--check` when nothing has changed", CheckAws, "generating", GenerateAws),
            Row::Source => self.source(),
            Row::BuildKubernetes => {
                self.race("Debug build of all kubernetes", BuildKubernetes, "terrars", BuildKubernetesWithTerrars)
            }
            Row::BuildKubernetesInProject => self.race(
                "The same with the profile that `init` writes",
                BuildKubernetesInProject,
                "terrars, with cargo's own",
                BuildKubernetesWithTerrars,
            ),
            Row::BuildAws => {
                self.race("Debug build of all aws", WHOLE_AWS, "terrars, kubernetes alone", BuildKubernetesWithTerrars)
            }
            Row::BuildServices => self.race("Debug build of seven aws services", SEVEN_SERVICES, "all aws", WHOLE_AWS),
            Row::Synth => {
                self.race("Synthesize 10,000 ingresses", Synthesize(10_000), "cdktf", SynthesizeWithCdktf(10_000))
            }
            Row::ScaleSchema => self.growth("Generate ten times the schema", GenerateCopies(10), GenerateCopies(1)),
            Row::ScaleResources => self.growth("Synthesize 100,000 ingresses", Synthesize(100_000), Synthesize(10_000)),
            Row::ScaleCalls => {
                let (name, [few, many]) = growth::steepest()?;
                Ok(grown(
                    &format!("A call for each of {} things; the steepest is `{name}`", 10 * growth::FEW),
                    many,
                    few,
                ))
            }
            Row::FirstAws => self.since_release("From an empty folder to the synthesized aws example", FirstAws),
            Row::ColdBuild => self.since_release("First build and run of the kubernetes example", ColdBuild),
            Row::EditLoop => self.alone("From an edit of it to new output", EditLoop),
            Row::EditLoopAws => self.alone("The same in the aws example", EditLoopAws),
            Row::Editor => self.alone("rust-analyzer's first completion there", FirstCompletion),
            Row::PlanStacks => {
                self.share("A second plan of 20 stacks", PlanStacks { parallel: 1 }, LOOP, PlanStacksInALoop)
            }
            Row::PlanStacksParallel => self.share(
                "A second plan of 20 stacks, two at a time",
                PlanStacks { parallel: 2 },
                LOOP,
                PlanStacksInALoop,
            ),
            Row::PlanFunctions => self.share(
                "A second plan of 16 functions",
                PlanFunctions(Edit::None),
                CARGO,
                BuildFunctions(Edit::None),
            ),
            Row::EditFunction => self.share(
                "From an edit of one to the plan",
                PlanFunctions(Edit::One),
                CARGO,
                BuildFunctions(Edit::One),
            ),
            Row::LearnAws => self.alone("Learn the rules of all of aws", LearnAws),
            Row::RulesBuild => {
                self.share("Debug build of all aws with its rules", BuildAwsWithRules, "without rules", WHOLE_AWS)
            }
            Row::RulesSynth => self.share(
                "Synthesize 100,000 ingresses with their rules",
                Synthesize(100_000),
                "without rules",
                SynthesizeWithoutRules(100_000),
            ),
            Row::Preview => {
                self.race("Preview the aws example", Preview { more_instances: 0 }, "`terraform test`", TerraformTest)
            }
            Row::ScalePreview => self.growth(
                "Preview 10,000 instances",
                Preview { more_instances: 10_000 },
                Preview { more_instances: 1_000 },
            ),
        }
    }

    fn race(&mut self, title: &str, ours: Work, peer: &str, theirs: Work) -> Result<[String; 4]> {
        let (ours, theirs) = (self.cost(ours)?, self.cost(theirs)?);
        let ratio = format!("{:.1}x as fast", theirs.seconds / ours.seconds);
        Ok([title.into(), ours.to_string(), format!("{peer}: {theirs}"), ratio])
    }

    fn growth(&mut self, title: &str, large: Work, small: Work) -> Result<[String; 4]> {
        Ok(grown(title, self.cost(large)?, self.cost(small)?))
    }

    fn share(&mut self, title: &str, ours: Work, other: &str, theirs: Work) -> Result<[String; 4]> {
        let (ours, theirs) = (self.cost(ours)?, self.cost(theirs)?);
        let ratio = format!("{:.2} of the time", ours.seconds / theirs.seconds);
        Ok([title.into(), ours.to_string(), format!("{other}: {theirs}"), ratio])
    }

    fn since_release(&mut self, title: &str, work: fn(Version) -> Work) -> Result<[String; 4]> {
        self.share(title, work(Version::Current), LAST_RELEASE, work(Version::Released))
    }

    fn alone(&mut self, title: &str, work: Work) -> Result<[String; 4]> {
        Ok([title.into(), self.cost(work)?.to_string(), String::new(), String::new()])
    }

    fn source(&mut self) -> Result<[String; 4]> {
        self.cost(Work::GenerateAws)?;
        self.cost(Work::GenerateAwsWithCdktn)?;
        let ours = measure::folder_bytes(&scratch(subject::AWS_OUTPUT))?;
        let theirs = measure::folder_bytes(&scratch(peers::CDKTN_OUTPUT))?;
        let ratio = format!("{:.1}x as small", theirs as f64 / ours as f64);
        Ok(["Source for all of aws".into(), megabytes(ours), format!("cdktn: {}", megabytes(theirs)), ratio])
    }

    fn cost(&mut self, work: Work) -> Result<Cost> {
        if let Some(cost) = self.costs.get(&work) {
            return Ok(*cost);
        }
        eprintln!("Measuring {work:?}");
        let cost = match work {
            Work::GenerateAws => subject::generate(&self.aws_schema()?, subject::AWS_OUTPUT, &[]),
            Work::CheckAws => {
                self.cost(Work::GenerateAws).and_then(|_| subject::check(&self.aws_schema()?, subject::AWS_OUTPUT))
            }
            Work::GenerateAwsWithCdktn => peers::generate_with_cdktn(&self.aws_schema()?),
            Work::GenerateCopies(copies) => subject::generate_copies(copies),
            Work::BuildKubernetes => subject::build(&workspace::path("schemas/kubernetes.json"), ""),
            Work::BuildKubernetesInProject => projects::build_bindings(&workspace::path("schemas/kubernetes.json")),
            Work::BuildKubernetesWithTerrars => peers::build_kubernetes_with_terrars(),
            Work::BuildAws { features } => subject::build(&self.aws_schema()?, features),
            Work::Synthesize(ingresses) => subject::synthesize(ingresses),
            Work::SynthesizeWithCdktf(ingresses) => peers::synthesize_with_cdktf(ingresses),
            Work::LearnAws => rules::learn_aws(&self.tools.provide()?),
            Work::BuildAwsWithRules => self.cost(Work::LearnAws).and_then(|_| rules::build_learnt()),
            Work::SynthesizeWithoutRules(ingresses) => subject::synthesize_without_rules(ingresses),
            Work::Preview { more_instances } => preview::preview(&self.preview_program()?, more_instances),
            Work::TerraformTest => preview::terraform_test(&self.tools.provide()?, &self.preview_program()?),
            Work::FirstAws(version) => first_steps::aws_example(&self.tools.provide()?, version),
            Work::ColdBuild(_) => first_steps::cold_builds().map(|costs| {
                self.costs.extend([Version::Current, Version::Released].map(Work::ColdBuild).into_iter().zip(costs));
                self.costs[&work]
            }),
            Work::EditLoopAws => projects::aws_edit_loop(&self.aws_schema()?),
            Work::FirstCompletion => editor::first_completion(&projects::aws_example(&self.aws_schema()?)?),
            Work::EditLoop => projects::edit_loop(),
            Work::PlanStacks { parallel } => stacks::plan(&self.tools.provide()?, parallel),
            Work::PlanFunctions(edit) => functions::plan(&self.tools.provide()?, edit),
            Work::BuildFunctions(edit) => functions::build_with_cargo(edit),
            Work::PlanStacksInALoop => stacks::plan_in_a_loop(&self.tools.provide()?),
        }?;
        eprintln!("  {cost}");
        self.costs.insert(work, cost);
        Ok(cost)
    }

    fn preview_program(&mut self) -> Result<PathBuf> {
        if self.preview_program.is_none() {
            self.preview_program = Some(preview::program(&self.aws_schema()?)?);
        }
        Ok(self.preview_program.clone().unwrap_or_default())
    }

    fn aws_schema(&self) -> Result<PathBuf> {
        let file = scratch(&format!("aws-{}.json", tools::pinned_version("aws")?));
        if !file.exists() {
            fs::write(&file, self.tools.provide()?.provider_schema("aws")?)?;
        }
        Ok(file)
    }
}
