"""report_check.py BENCH: opens the benchmark's page in headless Chromium, with awkward devices."""

import html
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

from tally import first_failure, report, run

NAMES = [
    "</h2><script>document.body.remove()</script><img src=x>",
    "Intel(R) Arc™ 'A770' & \"Gráfica\" 显卡",
    "cpu-znver4-AMD_EPYC_9654_96-Core_Processor" * 5,
]
# What the browser made of the page, left where --dump-dom shows it.
PROBE = """<script>
const texts = (selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent);
const outside = (text) => {
  const [inner, outer] = [text, text.closest("svg")].map((e) => e.getBoundingClientRect());
  return inner.left < outer.left - 1 || inner.right > outer.right + 1;
};
document.title = JSON.stringify({
  devices: texts("h2").slice(1),
  sections: texts("h3"),
  planted: document.querySelectorAll("script, img").length - 1,
  overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
  cut: [...document.querySelectorAll("svg text")].filter(outside).map((e) => e.textContent),
  shown: document.body.innerText,
});
</script>"""


def made_up_report(device):
    result = {"verified": True, "ms": 2, "bytes": 10**6, "baselines": {"peer": 5, "reference": 9e4}}
    results = [result | {"name": "kernel"}, result | {"name": "job", "clock": "whole_job"}]
    return {"device": device, "platform": device, "copy_gbps": 1, "results": results}


def checks(bench, scratch):
    files = [scratch / f"{number}.json" for number in range(len(NAMES))]
    for file, name in zip(files, NAMES, strict=True):
        file.write_text(json.dumps(made_up_report(name)))
    page = scratch / "page.html"
    yield "the page is written", first_failure([bench, "--compare", *files, "--html", page])
    page.write_text(page.read_text() + PROBE)
    options = "--headless --no-sandbox --disable-background-networking --window-size=1200,900"
    dom = run("chromium", *options.split(), f"--user-data-dir={scratch}", "--dump-dom", page).stdout
    seen = json.loads(html.unescape(re.search("<title>(.*?)</title>", dom)[1]))
    for check, got, wanted in (
        ("names stay text", (seen["devices"], seen["planted"]), (NAMES, 0)),
        ("whole jobs lead", seen["sections"][:2], ["Whole jobs", "Kernels"]),
        (
            "the scalar ratio is out of sight",
            ("2.50x peer" in seen["shown"], "45000x" in seen["shown"]),
            (True, False),
        ),
        ("nothing is wider than the window", seen["overflow"], 0),
        ("no label is cut", seen["cut"], []),
    ):
        yield check, "" if got == wanted else f"{got}, not {wanted}"


if not shutil.which("chromium"):
    print("skipped: it needs chromium")
    sys.exit(77)
with tempfile.TemporaryDirectory() as folder:
    report(checks(sys.argv[1], Path(folder)))
