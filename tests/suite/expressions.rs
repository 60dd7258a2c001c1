//! Values and times that depend on N, from the command line to the folder and its figures.

use crate::home::Home;
use crate::support::{Record, column, number, records, records_in, rows, selfstab, study};

/// The columns that would differ if the samples did.
fn estimates(rows: &[Record]) -> Vec<[&str; 4]> {
    rows.iter().map(|row| ["mean", "std_dev", "max", "censored"].map(|name| row[name].as_str())).collect()
}

#[test]
fn a_point_gives_the_same_samples_however_it_is_spelt() {
    for (written, plain) in [
        ("herman --n 5 --r 1/n", "herman --n 5 --r 0.2"),
        ("herman --n 2^3+1 --r 1/sqrt(N)", "herman --n 9 --r 1/3"),
        ("herman --n 7 --r 1/sqrt(n)", "herman --n 7 --r 0.377964473009"),
        ("herman --n 11 --start flip:ceil(sqrt(n))", "herman --n 11 --start flip:4"),
        ("herman --n 15 --start flip:n/5", "herman --n 15 --start flip:3"),
        ("herman --n 9 --start tokens:0/1/floor(n/2)", "herman --n 9 --start tokens:0/1/4"),
        ("herman --n 9 --within n --at n/3 --censor-at 2*n", "herman --n 9 --within 9 --at 3 --censor-at 18"),
        ("herman --n 9 --start flip:2 --r 1/n --beyond start_1/r", "herman --n 9 --start flip:2 --r 1/9 --beyond 18"),
        ("itai-rodeh --n 4 --ids n²", "itai-rodeh --n 4 --ids 16"),
        ("colouring --n 6 --k n-1 --start corrupt:n/2", "colouring --n 6 --k 5 --start corrupt:3"),
        ("odd-coin --n 5 --r r0*2 --r0 1/n", "odd-coin --n 5 --r 0.4 --r0 0.2"),
        ("raft --n 5 --timeout 10/(3*n) --delay uniform:(1/n)/2", "raft --n 5 --timeout 10/15 --delay uniform:0.2/2"),
        ("raymond --n 4 --load 1/n", "raymond --n 4 --load 0.25"),
    ] {
        let [of_written, of_plain] = [written, plain].map(|point| rows(&format!("run {point} --trials 50")));
        assert_eq!(estimates(&of_written), estimates(&of_plain), "{written}");
    }
}

/// Three tokens with the gaps N/3 need N²/27D steps on average, which is N⁴/27(N − 1) for r = 1/N.
#[test]
fn a_row_has_both_the_expression_and_the_number() {
    let rows = rows("exact herman --n 9,27 --r 1/N --beyond min(n^2,100),81");
    assert_eq!(column(&rows, "measure")[..3], ["time", "time>81", "time>min(n^2,100)"]);
    assert_eq!(column(&rows, "beyond_time"), ["", "81.0", "81.0", "", "81.0", "100.0"]);
    assert_eq!(rows[1]["exact"], rows[2]["exact"]);
    for row in [&rows[0], &rows[3]] {
        let n = number(row, "n");
        assert_eq!(row["r_expression"], "1/n");
        assert_eq!(number(row, "r"), 1.0 / n);
        assert!((number(row, "exact") * 27.0 * (n - 1.0) / n.powi(4) - 1.0).abs() < 1e-10);
    }
}

#[test]
fn an_expression_is_one_series_in_fits_tables_and_figures() {
    let home = Home::new();
    // At N = 5 the two values of r are the same point, which belongs to both series.
    home.run("run herman --n 5,9..300:x1.5 --r 1/n,0.2 --beyond n^2 --censor-at n^5 --trials 4000 --out d");
    let fits = home.table("d/fits.csv");
    assert_eq!(column(&fits, "r"), ["0.2", "1/n"]);
    assert_eq!(column(&fits, "law"), ["n^2", "n^3"]);

    let table = home.run("table d --rows n --cols r --where measure=time>N²").stdout;
    assert!(table.contains("r = 0.2") && table.contains("r = 1/N") && table.contains("censor_at = n^5"), "{table}");
    let picked = home.run("table d --where r=1/N,measure=time --format csv").stdout;
    assert_eq!(records(&picked).len(), 10);

    home.run("plot d --where measure=time>n^2 --out tail.svg");
    let figure = home.text("tail.svg");
    assert!(
        figure.contains("r = 1/N") && figure.contains("that stabilization time &gt; N²") && !figure.contains("r = 1/9"),
        "{figure}"
    );
}

#[test]
fn a_folder_reuses_the_samples_of_another_spelling() {
    let home = Home::new();
    for (index, command) in ["run herman --trials 3000", "exact herman"].into_iter().enumerate() {
        home.run(&format!("{command} --n 5 --r 0.2 --beyond 25 --out {index}"));
        let written = format!("{command} --n 5 --r 1/n --beyond n^2 --out {index}");
        let plan = home.run(&format!("{written} --dry-run"));
        assert!(plan.stderr.contains("has 1 of the 1 point(s) already"), "{}", plan.stderr);
        home.run(&written);
        let rows = home.table(&format!("{index}/summary.csv"));
        assert_eq!(column(&rows, "measure"), ["time", "time>25", "time", "time>n^2"]);
        assert_eq!(estimates(&rows[..2]), estimates(&rows[2..]));
    }
}

#[test]
fn expressions_survive_shards_merging_and_a_folder_without_parts() {
    let home = Home::new();
    let command = "run herman --n 9,25 --start flip:max(2,sqrt(n)) --within 9,n --at n/2 --censor-at n^3 --trials 3e4";
    home.run(&format!("{command} --out whole"));
    home.run(&format!("{command} --shard 0/2 --out a"));
    home.run(&format!("{command} --shard 1/2 --out b"));
    home.run("merge a b --out merged");
    home.assert_same("whole", "merged");

    let table = home.run("table whole").stdout;
    std::fs::remove_dir_all(home.path("merged/parts")).unwrap();
    assert_eq!(home.run("table merged").stdout, table);

    home.run("report whole");
    let report = home.text("whole/report.html");
    let rerun = report.lines().find_map(|line| line.split_once("<pre>selfstab run ")).unwrap().1;
    assert!(rerun.contains("--n 9,25 --start 'flip:max(2,sqrt(n))'"), "{rerun}");
    home.run(&format!("run {}", rerun.replace('\'', "")));
    home.assert_same("whole", "results");
}

#[test]
fn a_search_keeps_the_expressions_of_the_other_parameters() {
    let home = Home::new();
    let search = "optimize herman --over n --n 9..101:46 --r 2/n --censor-at n^4 --trials 200 --out d";
    home.run(search);
    let tried = home.table("d/summary.csv");
    assert!(tried.len() > 3);
    assert!(tried.iter().all(|row| number(row, "r") == 2.0 / number(row, "n")));
    assert!(tried.iter().all(|row| number(row, "censor_at") == number(row, "n").powi(4)));
    home.run("merge d --out copy");
    assert_eq!(home.table("copy/optima.csv")[0]["point"], "herman --n 9 --r '2/n'");
}

/// The bound N²/27D is attained where 3 divides N.
#[test]
fn a_claim_may_be_an_expression() {
    let (folder, run) = study(
        r#"
        sweep = [{ protocol = "herman", n = "9..21:6", r = ["1/n", 0.3], exact = true }]
        claim = [
            { name = "tight", equals = "n^2/(27*r*(1-r))" },
            { name = "derived", law = "n^2", equals = "1/(27*d)" },
            { name = "summed", equals = "sum(i in 1..n: 2*i - 1) / (27*d)" },
            { name = "too low", at-most = "n^2/(28*r*(1-r))" },
            { name = "for fixed r", where = { r = 0.3 }, at-most = "if n > 5 then n^2/5 else 0" },
            { name = "for r = 1/N", where = { r = "1/n" }, at-most = "n^2/5" },
        ]"#,
    );
    assert_eq!(run.status, 3, "{}", run.stderr);
    let claims = records_in(folder.path().join("results/mine/claims.csv"));
    let own: Vec<_> = claims.into_iter().filter(|claim| claim["source"] == "this study").collect();
    assert_eq!(column(&own, "verdict"), ["holds", "holds", "holds", "violated", "holds", "violated"]);
}

#[test]
fn a_bad_expression_gets_its_remedy() {
    for (arguments, remedy) in [
        (
            "herman --n 11 --start flip:n/10",
            "n/10 is 1.1, and a whole number is needed; round it with floor(…) or ceil",
        ),
        ("itai-rodeh --n 4,5 --ids sqrt(n)", "--ids sqrt(n): at n = 5, sqrt(n) is 2.2360679775, and a whole number"),
        ("herman --n 15 --start spaced:n-1", "an odd whole number is needed; round it with 2*floor("),
        ("unison --n 5 --m n/2", "round it with floor or ceil"),
        ("herman --n 15 --start flip:2*n", "--start flip:2*n: at n = 15, this is flip:30, and"),
        ("herman --n 3..9 --r 5/n", "at n = 3, this is 5/3, and it must be"),
        ("herman --n 3 --r 1/(n-3)", "divides by zero"),
        ("herman --n 3 --r 2n", "write `*` to multiply"),
        ("herman --n 3 --r 1/m", "`m` stands for no number"),
        ("herman --n 3 --r r/2", "depends on itself"),
        ("herman --n 3 --r n>2", "a condition is no number"),
        ("herman --n 3 --r 1/ln(n)", "write `log`"),
        ("herman --n n+2", "cannot depend on a parameter"),
        ("herman --n 3 --quantile 1/n", "cannot depend on a parameter"),
        ("herman --n 9 --start flip:1..n", "a range has plain numbers at its ends"),
        ("herman --n 9 --within n^3 --censor-at n^2", "--within n^3: at n = 9, trials are censored at 81"),
        ("herman --n 9 --beyond 5-n", "--beyond 5-n: at n = 9, this is -4"),
        ("herman --n 99 --beyond 2^n", "too many digits"),
        ("herman --n 9 --beyond if(n>0)then(1)", "`else` is missing"),
    ] {
        let run = selfstab(&format!("run {arguments}"));
        assert!(run.status == 2 && run.stderr.contains(remedy), "{arguments}: {}", run.stderr);
    }
    for (claim, remedy) in [
        ("at-most = 'n^2/q'", "`q` is neither a number nor"),
        ("tends-to = 'n^2/27'", "put that factor into law"),
        ("at-most = 'sum(i in 1..10^12: i)'", "write them in closed form"),
    ] {
        let (_, run) = study(&format!("[[sweep]]\nprotocol = 'herman'\nn = 3\n[[claim]]\nname = 'mine'\n{claim}"));
        assert!(run.status == 2 && run.stderr.contains("mine.toml:6") && run.stderr.contains(remedy), "{}", run.stderr);
    }
}
