//! A graph file gives the graph that it shows, or a message that names the doubt.

use std::path::Path;

use selfstab::protocols::registry;
use selfstab::sweep::Job;

/// Parses `command`, which ends in an option, with the file at `path` as that option's value.
/// Returns the point's topology as `edges:` would take it, with weights as their ranks, or else the refusal.
fn topology_of(command: &str, path: &Path) -> Result<String, String> {
    let command = format!("{command} file:{}", path.display());
    let jobs = Job::parse(&registry(), &command).map_err(|error| error.to_string())?;
    Ok(jobs[0].point.value("topology").to_string().replace("edges:", ""))
}

/// The graph in a new file with this `name` and `text`, as it is read for `command`.
fn graph_for(command: &str, name: &str, text: &str) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, text).unwrap();
    topology_of(command, &path)
}

/// The graph in a new file with this `name` and `text`, as it is read for a protocol that uses weights.
fn graph_in(name: &str, text: &str) -> Result<String, String> {
    graph_for("ghs --topology", name, text)
}

/// The graph in one of the files in `tests/data/graphs`.
fn sample_file(name: &str) -> Result<String, String> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/graphs").join(name);
    topology_of("ghs --topology", &path)
}

#[track_caller]
fn assert_refused(outcome: &Result<String, String>, cause: &str) {
    assert!(outcome.as_ref().is_err_and(|refusal| refusal.contains(cause)), "expected {cause:?}, got {outcome:?}");
}

#[test]
fn the_layouts_of_common_tools_are_read() {
    for (name, graph) in [
        ("pandas-index.csv", "0-1/0-4/1-2/2-3/3-4"),
        ("r-rownames.csv", "0-1/0-2/1-2/1-3/2-3"),
        ("hash-in-quotes.csv", "0-2/0-3/1-3/1-4"),
        ("weight-named-value.csv", "0-1=0/0-2=3/1-2=1/2-3=2"),
        ("snap-self-loop.txt", "0-1/0-2/1-2"),
        ("networkx-two-attributes.txt", "0-1=0/0-2=2/1-2=1"),
        ("networkx-numpy-weight.txt", "0-1=0/1-2=1"),
        ("out.four-columns", "0-1=0/0-2=0/1-2=0/1-3=0/2-4=0/3-4=0/3-5=0/4-5=0"),
        ("square.mtx", "0-1/0-3/1-2/2-3"),
        ("six.col", "0-1/0-2/1-2/1-3/2-4/3-4/3-5/4-5"),
        ("ring.dot", "0-1/0-5/1-2/2-3/3-4/4-5"),
    ] {
        assert_eq!(sample_file(name).as_deref(), Ok(graph), "{name}");
    }
}

#[test]
fn a_doubt_or_a_foreign_format_is_named() {
    for (name, cause) in [
        ("count-line.txt", "line 1 could be a link, or say that there are 4 processes and 5 links"),
        ("id-column.csv", "id could be a process or only number the lines"),
        ("percent-name.tsv", "line 3 could be a comment or a link"),
        ("spaces-in-names.txt", "line 1"),
        ("triangle.sif", "this is Cytoscape's SIF"),
        ("six.gml", "this is GML"),
    ] {
        assert_refused(&sample_file(name), cause);
    }
}

#[test]
fn a_table_reads_the_same_however_it_is_written() {
    for text in [
        "0 1\n1 2\n2 10",
        "\u{feff}source,target\r\n0,1\r\n\r\n1, 2\r\n10,2,,\r\n",
        "# a comment\nleft\tright\n1\t2\t\n2\t3 # another\n3\t4\n2\t1",
        "\"From\";\"To\"\n\"a b\";c\nc;d\nd;e",
        "0 -- 1\n1 -- 2\n2 -- 3",
        "\"a, x\",b\nb,c#1\nc#1,c#2",
        ",Source,Target,Type\n0,1.1,1.10,road\n1,1.10,1.2,road\n2,1.2,1.3,rail",
        "0  1 {}\r1 2 {}\r2 3 {}",
        ",a,b,c,d\na,1,1,0,0\nb,1,1,1,0\nc,0,1,1,1\nd,0,0,1,1",
        "\"\",V1,V2,V3,V4\n1,0,1,0,0\n2,1,0,1,0\n3,0,1,0,1\n4,0,0,1,0",
        "0,1,2,3\n0,1,0,0\n1,0,1,0\n0,1,0,1\n0,0,1,0",
        "Our offices\n\nfrom,to\na,b\nb,c\nc,d\nd,d",
        ",a,b,c,d\na,0,1,0,0\nb,1,0,1,0\nc,0,1,0,1\nd,0,0,1,0",
    ] {
        assert_eq!(graph_in("my links.txt", text).as_deref(), Ok("0-1/1-2/2-3"), "{text}");
    }
}

#[test]
fn every_format_gives_its_weights() {
    let graphml = r#"<?xml version="1.0"?><graphml xmlns="http://graphml.graphdrawing.org/xmlns">
        <key id="d0" for="edge" attr.name="weight" attr.type="double"/><graph edgedefault="undirected">
        <edge source="x" target="y"><data key="d0">2.5</data></edge>
        <edge source="y" target="z"><data key="d0">0.1</data></edge></graph></graphml>"#;
    for (name, text) in [
        ("g.txt", "a b w\nx y 2.5\ny z 0.1"),
        ("g.txt", "0 1\t7\n1 2 {'weight': 3}"),
        ("g.csv", "von;nach;Länge\r\n1;2;2,5\r\n2;3;0,1\r\n"),
        ("g.csv", "source,target,km\nx,y,2.5\ny,z,0.1"),
        ("g.dot", "/* two links */ digraph { \"x\" -> y [color=red, weight=2.5]; y -> z [weight=\"0.1\"] }"),
        ("g.csv", "source,target,label,delay,km\nx,y,-,2.5,1\ny,z,slow,0.1,2"),
        ("g.txt", "x y {'id': 1, 'cost': 2.5}\ny z {'id': 2, 'cost': 0.1}"),
        ("g.dot", "graph { x -- y [cost=2.5]; y -- z [cost=0.1] }"),
        ("g.graphml", graphml),
        ("no-ending", graphml),
        ("g.mtx", "%%MatrixMarket matrix coordinate real symmetric\n% two links\n3 3 2\n2 1 2.5\n3 2 0.1"),
        ("g.gr", "c two links\np sp 3 4\na 1 2 25\na 2 1 25\na 2 3 1\na 3 2 1"),
    ] {
        assert_eq!(graph_in(name, text).as_deref(), Ok("0-1=1/1-2=0"), "{text}");
    }
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    for (name, text, cause) in [
        ("g.txt", "a b\nb c\nx y", "this graph is disconnected: no path leads from a to x"),
        ("g.txt", "left right\na b\nb c", "line 1 could be a header or a link"),
        ("g.txt", "0 1\n\n2", "line 3 is not a link"),
        ("g.txt", "0 1 2\n1 2", "line 2 differs from the first link"),
        ("g.txt", "0 1 2\n1 0 3", "line 2 repeats a link with another weight"),
        ("g.txt", "node1,node2\nnode3,node4\nnode4,node5", "could be a header or a link"),
        ("g.txt", "4 3\n0 1\n1 0\n1 2\n2 1\n2 3\n3 2", "or say that there are 4 processes and 3 links"),
        ("g.csv", "id,a,b\n101,1,2\n102,1,3\n103,1,4", "id could be a process"),
        ("g.csv", "0,7,8\n1,7,9\n2,8,9\n3,9,6", "the first column could be a process"),
        ("g.csv", "source,target,weight\na,b,10 ms\nb,c,20 ms", "the column weight has no plain numbers"),
        ("g.txt", "# nothing", "there is no link"),
        ("g.csv", "source,target,km,lanes\na,b,1,2\nb,c,3,4", "any of km, lanes could be the weight"),
        (
            "g.mtx",
            "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 3\n2 1\n3 2",
            "declares 3 entries and has 2",
        ),
        ("g.col", "p edge 3 2\ne 1 2\ne 2 4", "line 3 is not a link"),
        ("g.graphml", "<graphml><graph>", "not well-formed GraphML"),
        ("g.xlsx", "", "save it as CSV"),
    ] {
        assert_refused(&graph_in(name, text), cause);
    }
}

#[test]
fn a_lone_line_that_could_be_counts_is_refused_with_a_remedy_that_works() {
    let outcome = graph_in("g.txt", "3 0");
    assert_refused(&outcome, "or say that there are 3 processes and 0 links");
    assert_refused(&outcome, "put a header such as source,target above the link");
    assert_eq!(graph_in("g.txt", "source,target\n3 0").as_deref(), Ok("0-1"));
}

#[test]
fn a_file_that_ends_before_its_first_link_is_refused_in_every_format() {
    let texts = [
        "",
        "3",
        "3\n0",
        "0 0",
        "source,target",
        ",a,b",
        "% sym",
        "%%MatrixMarket matrix coordinate real general",
        "%%MatrixMarket matrix coordinate real general\n0 0 0",
        "p edge 0 0",
        "p edge 3 1\ne",
        "graph {",
        "graph {}",
        "graph { a --",
        "<graphml/>",
        "<graphml><graph/></graphml>",
    ];
    for name in ["g.txt", "g.mtx", "g.col", "g.dot", "g.graphml"] {
        for text in texts {
            assert!(graph_in(name, text).is_err(), "{name}: {text}");
        }
    }
}

#[test]
fn a_graphml_edge_can_come_from_an_entity() {
    let text = r#"<!DOCTYPE graphml [<!ENTITY second "<edge source='b' target='c'/>">]>
        <graphml><graph><edge source="a" target="b"/>&second;</graph></graphml>"#;
    assert_eq!(graph_in("g.graphml", text).as_deref(), Ok("0-1/1-2"));
}

#[test]
fn an_unclear_weight_among_networkx_attributes_stops_only_what_needs_weights() {
    let text = "0 1 {'km': 4}\n1 2 {'km': 2.5, 'lanes': 2}";
    assert_eq!(graph_for("flood-max --topology", "g.txt", text).as_deref(), Ok("0-1/1-2"));
    for command in ["ghs --topology", "raft --link-delays"] {
        assert_refused(&graph_for(command, "g.txt", text), "line 2 has several numbers that could be the weight");
    }
}
