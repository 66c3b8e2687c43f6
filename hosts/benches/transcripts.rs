//! Reading and listing, beside plain Node: `cargo bench -p sideband-hosts -- FOLDER`.
//!
//! FOLDER holds transcripts of Claude Code. They are chained into one of 50 MB, holes and all, and copied into a
//! home of 1,000. Each figure is the thread's CPU time in the best of several runs with a warm cache, so a busy
//! machine changes it little. It needs Linux.

use std::{
    env, fs,
    hint::black_box,
    path::{Path, PathBuf},
    process::Command,
    thread,
};

use serde_json::Value;
use sideband_hosts::{Home, Host, Transcript, work::Reach};

const LARGE_BYTES: usize = 50_000_000;
const CONVERSATIONS: usize = 1_000;
const RUNS: usize = 15;

const NODE_PARSE: &str =
    "for (const line of fs.readFileSync(path, 'utf8').split('\\n')) if (line) JSON.parse(line);";
const NODE_HEADS_AND_TAILS: &str = "for (const name of fs.readdirSync(path)) {
    const file = fs.openSync(`${path}/${name}`);
    fs.readSync(file, buffer, 0, buffer.length, 0);
    fs.readSync(file, buffer, 0, buffer.length, Math.max(0, fs.fstatSync(file).size - buffer.length));
    fs.closeSync(file);
}";

fn main() {
    let arguments: Vec<_> = env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match &arguments[..] {
        [flag, path] if flag == "--memory" => print_peak_memory(Path::new(path)),
        [folder] => run(Path::new(folder)),
        _ => eprintln!("Name a folder of Claude Code's transcripts, by its absolute path."),
    }
}

fn run(folder: &Path) {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut samples: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|found| found == "jsonl")).collect();
    samples.sort();
    let scratch = tempfile::tempdir().unwrap();
    let (large, small) = (scratch.path().join("large.jsonl"), chain(&samples, scratch.path()));

    println!("A transcript of 50 MB, with {} visible messages", read(&large, usize::MAX));
    let all = best(|| read(&large, usize::MAX));
    compare("all messages", all, "Node's JSON.parse", node(NODE_PARSE, &large));
    compare(
        "the last 12",
        best(|| read(&large, 12)),
        "its last conversation alone",
        best(|| read(&small, 12)),
    );
    compare("all its work", best(|| open(&large).work(Reach::All).unwrap()), "all messages", all);
    for (name, path) in [("50 MB", &large), ("its last conversation", &small)] {
        let output = Command::new(env::current_exe().unwrap()).arg("--memory").arg(path).output().unwrap();
        println!("  peak memory for {name}: {}", String::from_utf8_lossy(&output.stdout).trim());
    }

    let project = scratch.path().join("projects/shop");
    fs::create_dir_all(&project).unwrap();
    for (index, sample) in samples.iter().cycle().take(CONVERSATIONS).enumerate() {
        fs::copy(sample, project.join(format!("{index}.jsonl"))).unwrap();
    }
    let home = Home::new(Host::ClaudeCode, scratch.path());
    println!("A home of {} conversations", home.list().unwrap().len());
    let list = best(|| home.list().unwrap());
    compare("list", list, "Node reading 64 kB of each end", node(NODE_HEADS_AND_TAILS, &project));
    compare("find one", best(|| home.find("500").unwrap().unwrap()), "list", list);
}

/// Writes `large.jsonl`, and gives the sample that it ends with.
fn chain(samples: &[PathBuf], scratch: &Path) -> PathBuf {
    let (mut text, mut leaf) = (String::new(), Value::Null);
    for (copy, sample) in samples.iter().cycle().enumerate() {
        let mut is_first = true;
        for line in fs::read_to_string(sample).unwrap().lines() {
            let mut record: Value = serde_json::from_str(line).unwrap();
            for field in ["uuid", "parentUuid", "logicalParentUuid"] {
                if let Some(Value::String(uuid)) = record.get_mut(field) {
                    uuid.push_str(&format!("-{copy}"));
                }
            }
            if let Some(uuid) = record.get("uuid").cloned() {
                if std::mem::take(&mut is_first) {
                    record["parentUuid"] = leaf;
                }
                leaf = uuid;
            }
            text += &format!("{record}\n");
        }
        if text.len() >= LARGE_BYTES {
            fs::write(scratch.join("large.jsonl"), text).unwrap();
            return sample.clone();
        }
    }
    panic!("the folder holds no transcripts");
}

fn open(path: &Path) -> Transcript {
    Transcript::open(Host::ClaudeCode, path).unwrap()
}

fn read(path: &Path, count: usize) -> usize {
    open(path).messages().take(count).map(Result::unwrap).fold(0, |count, _| count + 1)
}

/// In milliseconds.
fn best<T>(mut action: impl FnMut() -> T) -> f64 {
    let time = |_| {
        let start = cpu_time();
        black_box(action());
        cpu_time() - start
    };
    (0..RUNS).map(time).fold(f64::INFINITY, f64::min)
}

fn cpu_time() -> f64 {
    // The kernel brings the figure up to date when the thread yields.
    thread::yield_now();
    let statistics = fs::read_to_string("/proc/thread-self/schedstat").unwrap();
    statistics.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e6
}

fn node(action: &str, path: &Path) -> f64 {
    let script = format!(
        "const path = process.argv[1], buffer = Buffer.alloc(65536), times = [];
        const cpuTime = () => {{ const {{ user, system }} = process.threadCpuUsage(); return (user + system) / 1000; }};
        while (times.length < {RUNS}) {{ const start = cpuTime(); {action} times.push(cpuTime() - start); }}
        console.log(String(Math.min(...times)));"
    );
    let output = Command::new("node").args(["-e", &script]).arg(path).output().expect("node is on PATH");
    String::from_utf8_lossy(&output.stdout).trim().parse().unwrap()
}

fn compare(name: &str, time: f64, baseline_name: &str, baseline: f64) {
    println!("  {name}: {time:.2} ms, {:.2} times {baseline_name} ({baseline:.2} ms)", time / baseline);
}

fn print_peak_memory(path: &Path) {
    read(path, usize::MAX);
    let status = fs::read_to_string("/proc/self/status").unwrap();
    println!("{}", status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap());
}
