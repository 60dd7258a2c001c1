"""Times `selfstab exact` beside each engine of the Storm model checker, on the same question.

    pip install stormpy
    python benches/storm.py target/release/selfstab [N]

The question is the worst mean stabilization time of Herman's original rule with r = 0.3.
"""

import csv
import io
import multiprocessing
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import stormpy

BIAS = 0.3
PATIENCE_SECONDS = 60


def prism_model(n: int) -> str:
    lines = ["dtmc"]
    for own in range(n):
        before = (own - 1) % n
        lines += [
            f"module p{own} x{own} : [0..1];",
            f"[step] x{own}=x{before} -> {BIAS} : (x{own}'=0) + 1-{BIAS} : (x{own}'=1);",
            f"[step] x{own}!=x{before} -> (x{own}'=x{before});",
            "endmodule",
        ]
    tokens = "+".join(f"(x{own}=x{(own - 1) % n}?1:0)" for own in range(n))
    lines += ["init true endinit", "rewards true : 1; endrewards", f'label "stable" = {tokens}=1;']
    return "\n".join(lines)


def storm(engine: str, path: str) -> tuple[float, float]:
    began = time.perf_counter()
    program = stormpy.parse_prism_program(path)
    question = stormpy.parse_properties('R=? [F "stable"]', program)
    build = stormpy.build_model if engine == "sparse" else stormpy.build_symbolic_model
    model = build(program, question)
    result = stormpy.model_checking(model, question[0], engine=stormpy.Engine(engine))
    return float(stormpy.filter_initial_states(result, model).get_max()), time.perf_counter() - began


def selfstab(binary: str, n: int) -> tuple[float, float]:
    arguments = f"exact herman --variant bit --n {n} --r {BIAS} --start worst --threads 1 --format csv"
    began = time.perf_counter()
    output = subprocess.run([binary, *arguments.split()], check=True, capture_output=True, text=True).stdout
    seconds = time.perf_counter() - began
    return float(next(csv.DictReader(io.StringIO(output)))["exact"]), seconds


def main(binary: str, size: str = "17") -> None:
    worst, ours = sorted((selfstab(binary, int(size)) for _ in range(5)), key=lambda run: run[1])[2]
    print(f"selfstab      {worst:.6f} {ours:8.3f} s")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "herman.prism")
        path.write_text(prism_model(int(size)))
        for engine in ("sparse", "hybrid", "dd"):
            with multiprocessing.Pool(1) as pool:
                try:
                    worst, theirs = pool.apply_async(storm, (engine, str(path))).get(PATIENCE_SECONDS)
                    print(f"Storm {engine:7} {worst:.6f} {theirs:8.3f} s  {theirs / ours:.0f} times as long")
                except multiprocessing.TimeoutError:
                    print(f"Storm {engine:7} over {PATIENCE_SECONDS} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
