#pragma once

// The fixed parts of the HTML report.

#include <string_view>

namespace texbake::cli {

inline constexpr std::string_view kPageHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><title>texbake report</title>
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif; }
body { max-width: 1100px; margin: 2em auto; padding: 0 1em; }
th, td { padding: .15em 0 .15em 1.5em; text-align: right; white-space: nowrap; }
th:first-child, td:first-child { padding-left: 0; text-align: left; white-space: normal; overflow-wrap: anywhere; }
.overview { display: grid; grid-template-columns: repeat(auto-fit, minmax(420px, 1fr)); gap: 0 3em; }
.overview div { max-height: 19em; overflow-y: auto; font-size: .9em; }
.overview table { width: 100%; }
.overview td:first-child { cursor: pointer; text-decoration: underline dotted; }
form { display: flex; flex-wrap: wrap; gap: .6em 1.2em; align-items: center; margin-bottom: .8em; }
input, select, button { font: inherit; }
details { border-top: 1px solid #8885; padding: .4em 0; }
summary { display: grid; grid-template-columns: 48px 1fr auto; gap: 1em; align-items: center; cursor: pointer; }
summary span { overflow-wrap: anywhere; white-space: pre-wrap; }
small { display: block; opacity: .75; }
mark { padding: 0 .4em; border-radius: .3em; font-size: .85em; }
.failed { color: #d33; }
img { background: repeating-conic-gradient(#999 0 25%, #ccc 0 50%) 0 0 / 12px 12px; image-rendering: pixelated; }
.pictures { display: grid; grid-template-columns: repeat(3, 256px); gap: .6em; margin: .6em 0 .6em calc(48px + 1em); }
figure { margin: 0; font-size: .85em; }
figure img { display: block; max-width: 256px; height: auto; width: 100%; cursor: zoom-in; transform-origin: center; }
figure img:focus { transform: scale(3); position: relative; z-index: 1; outline: 1px solid; }
</style>
<h1>texbake report</h1>
)";

inline constexpr std::string_view kPageControls = R"(<form onsubmit="return false">
<input id="filter" type="search" size="36" aria-label="Filter" placeholder="Filter: name, target, codec, resized...">
<label>Sort by <select id="sort">
<option value="rank">worst, by error and size
<option value="psnr">lowest PSNR
<option value="gpu">most GPU memory
<option value="file">largest file
<option value="name">name
</select></label>
<output id="count"></output>
</form>
)";

/// Only the rows that are shown are in the document. The others wait in a template, where they cost no layout and
/// their pictures are not decoded.
inline constexpr std::string_view kPageScript = R"(<button id="more" hidden>Show more</button>
<script>
const [filter, sort, count, more, list, rest] =
  ["filter", "sort", "count", "more", "list", "rest"].map(id => document.getElementById(id));
const pageSize = list.children.length;
const rows = [...list.children, ...rest.content.children].map((node, rank) => ({
  node, rank, psnr: +node.dataset.psnr, gpu: -node.dataset.gpu, file: -node.dataset.file,
  name: node.firstChild.textContent.toLowerCase(),
}));
let shown = pageSize;
function show() {
  const words = filter.value.toLowerCase().split(" "), key = sort.value;
  const chosen = rows.filter(row => words.every(word => row.name.includes(word)));
  chosen.sort((a, b) => (a[key] > b[key]) - (a[key] < b[key]));
  list.replaceChildren(...chosen.slice(0, shown).map(row => row.node));
  count.value = `${chosen.length} of ${rows.length}`;
  more.hidden = chosen.length <= shown;
}
filter.oninput = sort.onchange = () => { shown = pageSize; show(); };
more.onclick = () => { shown += pageSize; show(); };
document.querySelector(".overview").onclick = ({target}) => {
  if (!target.matches("td:first-child")) return;
  filter.value = target.textContent;
  filter.oninput();
  filter.scrollIntoView();
};
show();
</script>
</html>
)";

}  // namespace texbake::cli
