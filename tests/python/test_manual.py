"""The manual holds together."""

from conftest import ROOT
from links import dead_links


def test_every_link_leads_somewhere():
    patterns = ("*.md", "docs/*.md", "bench/*.md", "examples/*.md", "models/*/*.md", "tests/*/*.md")
    pages = [page for pattern in patterns for page in ROOT.glob(pattern)]
    assert ROOT / "docs/birds.md" in pages
    assert dead_links(pages) == []


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [p.name for p in ROOT.glob("docs/*.md") if f"(docs/{p.name})" not in readme] == []


def test_a_missing_file_or_heading_is_noticed(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("# 1. A `b`\n[x](#1-a-b) [x](a.md#c) [x](b.md)\n```sh\n# c\n```\n")
    assert dead_links([page]) == [f"{page}: a.md#c", f"{page}: b.md"]
