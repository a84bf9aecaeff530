"""Small files in the formats of benchmark, test and coverage tools."""

import json

GO = """\
goos: linux
goarch: amd64
pkg: example.invalid/shop
cpu: Some Processor
BenchmarkSort-8   \t    1000\t      1200 ns/op\t     64 B/op\t       2 allocs/op\t 7.000 swaps
BenchmarkSort-8   \t    1000\t      1300 ns/op\t     64 B/op\t       2 allocs/op\t 7.000 swaps
BenchmarkSort-8   \t    1000\t      1210 ns/op\t     64 B/op\t       2 allocs/op\t 7.000 swaps
PASS
pkg: example.invalid/cart
BenchmarkSort-8   \twarming up
     500\t        80.5 ns/op\t  12.50 MB/s
ok  \texample.invalid/cart\t1.2s
"""
CRITERION = """\
Benchmarking parse: Analyzing
parse                   time:   [990.10 ns 1.0020 µs 1.0150 µs]
                        change: [-1.2000% +0.1000% +1.5000%] (p = 0.80 > 0.05)
Found 2 outliers among 100 measurements (2.00%)
render/a very long name/1024
                        time:   [310.00 ps 320.00 ps 335.00 ps]
                        thrpt:  [1.1 GiB/s 1.2 GiB/s 1.3 GiB/s]
                 change:
                        time:   [+2.0000% +3.0000% +4.0000%] (p = 0.00 < 0.05)
"""
JUNIT = """\
<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
<testsuite name="shop" tests="9" time="1,001.5" timestamp="2026-03-01T10:00:00+01:00">
<testcase name="passes &amp; ends" time="1"><system-out>failure</system-out></testcase>
<testcase name="fails" time="2"><failure message="no"/><failure message="again"/></testcase>
<testsuite name="inner" time="3">
<testcase name="breaks" time="3"><skipped/><error/></testcase>
<testcase name="waits"><skipped/></testcase>
</testsuite>
</testsuite>
</testsuites>
"""
COBERTURA = """\
<?xml version="1.0"?>
<!DOCTYPE coverage SYSTEM "http://example.invalid/coverage-04.dtd">
<coverage line-rate="0.8125" branch-rate="0.5" branches-valid="4" timestamp="1772359200000">
<packages>
<package name="." line-rate="1"><classes><class name="a" line-rate="0.1"/></classes></package>
<package name="shop.cart" line-rate="0.7"/>
</packages>
</coverage>
"""


def google():
    def row(name, real, **more):
        times = {"real_time": real, "cpu_time": real - 1, "time_unit": "us", "iterations": 9}
        return {"name": name, "run_name": "BM_Copy/64", "repetitions": 3} | times | more

    context = {"date": "2026-03-01T10:00:00+00:00", "num_cpus": 4, "library_build_type": "release"}
    repetitions = [row("BM_Copy/64", it, bytes_per_second=2e6, hits=5) for it in (10, 11, 15)]
    aggregates = [
        row("BM_Copy/64_mean", 12, aggregate_name="mean"),
        row("BM_Copy/64_stddev", 3, aggregate_name="stddev"),
    ]
    return {"context": context, "benchmarks": repetitions + aggregates}


def jmh(mode="avgt", unit="ms/op", **metric):
    primary = {"score": 2.5, "scoreError": "NaN", "scoreUnit": unit, "rawData": [[2, 3], [1, 4]]}
    secondary = {
        "gc.alloc.rate.norm": {"score": 48.0, "scoreUnit": "B/op"},
        "gc.count": {"score": 3, "scoreUnit": "counts"},
    }
    facts = {"benchmark": "shop.Sort.run", "mode": mode, "threads": 2, "params": {"size": "10"}}
    jdk = {"jdkVersion": "21.0.2", "vmName": "Server VM"}
    return [facts | jdk | {"primaryMetric": primary | metric, "secondaryMetrics": secondary}]


def criterion_messages():
    typical = {"estimate": 41.0, "lower_bound": 40.0, "upper_bound": 43.0, "unit": "ns"}
    samples = {"iteration_count": [10, 20], "measured_values": [400.0, 840.0]}
    return [
        {"reason": "benchmark-complete", "id": "norm", "typical": typical} | samples,
        {"reason": "group-complete", "group_name": "norm", "benchmarks": ["norm"]},
    ]


def custom():
    return [
        {"name": "Start-up", "unit": "ms", "value": 200, "range": "± 5%", "extra": "cold"},
        {"name": "Score", "unit": "points", "value": 7},
    ]


EACH = {
    "custom-json": custom(),
    "google-benchmark": google(),
    "jmh": json.dumps(jmh()).encode(),
    "criterion": criterion_messages(),
    "junit": JUNIT.encode(),
    "cobertura": COBERTURA.encode(),
    "go": GO.encode(),
}
