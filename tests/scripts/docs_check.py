"""The docs quote each example whole, and their links lead somewhere."""

import re
from pathlib import Path

from tally import report

ROOT = Path(__file__).resolve().parents[2]


def checks():
    pages = {page: page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
    for example in sorted(ROOT.glob("examples/*.cpp")):
        quoted = any(f"```cpp\n{example.read_text()}```" in text for text in pages.values())
        yield example.name, "" if quoted else "no page quotes it as it is"
    for page, text in pages.items():
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", text, flags=re.DOTALL)
        links = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
        yield page.name, " ".join(link for link in links if not (page.parent / link).exists())


report(checks())
