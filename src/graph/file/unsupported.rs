//! The formats that are known but not read. Refusing one by name helps more than a complaint about its first line.

use super::text::lowercase_beginning;

struct TextFormat {
    name: &'static str,
    /// The endings of its files, in lower case.
    endings: &'static [&'static str],
    /// The ways in which its files begin, in lower case.
    beginnings: &'static [&'static str],
}

const TEXT_FORMATS: &[TextFormat] = &[
    TextFormat { name: "GML", endings: &["gml"], beginnings: &["graph [", "graph\n[", "creator \""] },
    TextFormat { name: "Cytoscape's SIF", endings: &["sif"], beginnings: &[] },
    TextFormat { name: "GEXF", endings: &["gexf"], beginnings: &["<gexf"] },
    TextFormat { name: "Pajek", endings: &["net", "paj"], beginnings: &["*vertices", "*network"] },
    TextFormat { name: "JSON", endings: &["json", "cyjs"], beginnings: &["{", "["] },
    TextFormat {
        name: "an adjacency list",
        endings: &["adjlist", "adj", "madj", "multiline_adjlist"],
        beginnings: &[],
    },
    TextFormat { name: "METIS", endings: &["metis"], beginnings: &[] },
    TextFormat { name: "graph6", endings: &["g6", "s6"], beginnings: &[">>graph6", ">>sparse6"] },
    TextFormat { name: "TGF", endings: &["tgf"], beginnings: &[] },
    TextFormat { name: "LGL", endings: &["lgl"], beginnings: &[] },
    TextFormat { name: "LEDA", endings: &["gw", "lgr"], beginnings: &["leda.graph"] },
];

/// Refuses a file that has the `ending` or the first words of one of the [`TEXT_FORMATS`].
pub fn refuse_text(ending: &str, text: &str) -> Result<(), String> {
    let beginning = lowercase_beginning(text);
    for format in TEXT_FORMATS {
        if format.endings.contains(&ending) || format.beginnings.iter().any(|words| beginning.starts_with(words)) {
            return Err(format!(
                "this is {}, which is not read; export the graph as GraphML or as a CSV list of links, \
                 as Gephi, Cytoscape and networkx can",
                format.name
            ));
        }
    }
    Ok(())
}

/// Refuses a file that has the `ending` of a binary format.
pub fn refuse_binary(ending: &str) -> Result<(), String> {
    let problem = match ending {
        "xlsx" | "xls" | "ods" | "numbers" => "this is a spreadsheet; save it as CSV",
        "gz" | "bz2" | "xz" | "zst" | "zip" => "this file is compressed; unpack it first",
        "parquet" | "feather" | "pickle" | "gpickle" | "rds" | "mat" | "npz" => {
            "this is a binary data file; write its links as CSV"
        }
        _ => return Ok(()),
    };
    Err(problem.to_owned())
}
