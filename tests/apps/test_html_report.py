from pathlib import Path

from chromium import answer_of, needs_chromium
from pictures import noise, solid
from program import run, save

HELPERS = """
const all = selector => [...document.querySelectorAll(selector)];
const names = () => all('summary span b').map(name => name.textContent);
const choose = (control, value, event) => { control.value = value; control.dispatchEvent(new Event(event)); };
"""


def probe(expression):
    """The page forbids connections, so the copy that reports on itself goes without that rule."""
    post = f"fetch('/', {{method: 'POST', body: JSON.stringify({expression})}})"
    script = f"<script>onload = () => {{ {HELPERS} {post} }}</script>"
    Path("probed.html").write_text(
        Path("report.html").read_text().replace("Content-Security-Policy", "Unused") + script
    )
    return answer_of("probed.html")


@needs_chromium
def test_names_stay_text_and_failures_come_first():
    nasty = "<marquee>&amp;\"'.png"
    Path("art").mkdir()
    save(noise(32, 32), f"art/{nasty}")
    save(solid(32, 32, (0, 0, 0)), "art/clean.png")
    Path("art/empty.png").touch()
    run("art", "--target", "desktop", "-o", "out", "--html", "report.html", status=1)
    page = probe("""{names: names(), pictures: all('img').map(image => image.naturalWidth),
                     table: all('table')[0].innerText, injected: all('marquee').length}""")
    assert page["names"] == ["art/empty.png", f"art/{nasty}", "art/clean.png"] and page["injected"] == 0
    assert len(page["pictures"]) == 14 and min(page["pictures"]) > 0
    assert "desktop\t2\t1\t2.0 KiB" in page["table"]


@needs_chromium
def test_a_long_report_sorts_filters_and_totals():
    Path("art/icons").mkdir(parents=True)
    for i in range(300):
        save(noise(8, 8, seed=i), f"art/icons/{i:03}.png")
    save(noise(256, 256) // 2, "art/wall.png")
    save(noise(128, 128) // 2, "art/floor.png")
    run("art", "-f", "dds", "--max-size", 128, "-o", "out", "--html", "report.html")
    page = probe("""{first: names(), folders: all('#folders')[0].innerText, largest: all('#largest td')[0].textContent,
                     all: (more.click(), names().length),
                     lowest: (choose(sort, 'psnr', 'change'), names()[0]),
                     resized: (choose(filter, 'resized', 'input'), names()),
                     folder: (all('#folders td')[5].click(), count.value)}""")
    assert len(page["first"]) == 200 and page["all"] == 302
    assert page["first"][0] == "art/floor.png" and page["lowest"].startswith("art/icons/")
    assert page["resized"] == ["art/wall.png"] and page["largest"] == "art/floor.png"
    assert "art/icons/\t\t300\t9.4 KiB" in page["folders"] and page["folder"] == "300 of 302"
