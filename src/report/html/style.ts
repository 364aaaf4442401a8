export const STYLE = /* CSS */ `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --inset: #f3f5f7; --line: #dde1e6; --ink: #1b1f24; --soft: #59636e; --link: #0b5cad;
  --green: #17753a; --red: #c2212d; --amber: #8a5a00; --violet: #6e40c9;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, "Liberation Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0e1116; --card: #161b22; --inset: #0e1116; --line: #30363d; --ink: #e6edf3; --soft: #9aa4af; --link: #6cb0ff;
    --green: #4cc368; --red: #ff8078; --amber: #e0ac3a; --violet: #bc9bff;
  }
}
.pass, .hardened, .strict, .better { --tone: var(--green); }
.failure, .fail, .none, .worse { --tone: var(--red); }
.warning, .core, .changed { --tone: var(--amber); }
.blocked, .error { --tone: var(--violet); }
.skip, .known, .ungraded { --tone: var(--soft); }
* { box-sizing: border-box; --tint: color-mix(in srgb, var(--tone) 12%, transparent); }
[hidden] { display: none !important; }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, "Segoe UI", sans-serif; }
main { max-width: 68rem; margin: 0 auto; padding: 1.75rem 1rem 3rem; overflow-wrap: anywhere; }
main:has(.matrix) { max-width: 96rem; }
h1 { margin: 0; font-size: 1.7rem; line-height: 1.25; }
h2 { margin: 1.75rem 0 0.5rem; font-size: 1.1rem; word-spacing: 0.1em; }
h2 small { display: inline-block; font-size: 0.85rem; font-weight: 400; }
h3 { margin: 1rem 0 0.35rem; font-size: 0.85rem; }
p, pre, dl, dd { margin: 0; }
a { color: var(--link); }
code, pre { font: 0.82rem/1.5 var(--mono); }
pre, .copy code, .timeline code { white-space: pre-wrap; }
small, dt, h3, .soft { color: var(--soft); }
small { font-size: 0.82rem; }
mark { color: inherit; background: color-mix(in srgb, var(--red) 22%, transparent); border-bottom: 2px solid var(--red); }
summary { cursor: pointer; }
dl { display: grid; grid-template-columns: 5.5rem minmax(0, 1fr); gap: 0.3rem 0.75rem; }
.inset, .copy, .steps li, .copy button, .filters input, .filters select { border: 1px solid var(--line); border-radius: 6px; }
.card, .steps li, .copy button, .filters input, .filters select { background: var(--card); color: inherit; }
.card { border: 1px solid var(--line); border-radius: 8px; }
.inset { background: var(--inset); max-height: 26rem; overflow: auto; }
pre.inset, .tail pre { padding: 0.5rem 0.75rem; }
.tail { display: flex; flex-direction: column-reverse; max-height: 14rem; }
.padded, .verdict > div { padding: 0.9rem 1rem; }
.actual { color: var(--red); }
.copy { display: flex; align-items: flex-start; gap: 0.5rem; padding: 0.3rem 0.3rem 0.3rem 0.6rem; background: var(--inset); }
.copy code { flex: 1; align-self: center; }
.copy button { flex: none; min-width: 4.2rem; padding: 0.15rem 0.5rem; font: inherit; font-size: 0.82rem; cursor: pointer; }
.anchor { padding: 0 0.3rem; color: var(--soft); text-decoration: none; }
.anchor:hover { color: var(--link); }
.row { scroll-margin-top: 1rem; }
.row.linked > summary, tr.linked > th { box-shadow: inset 3px 0 var(--link); }
.pill { display: inline-block; min-width: 4.2rem; padding: 0.05rem 0.5rem; border-radius: 1rem; text-align: center;
  color: var(--tone); background: var(--tint); font-size: 0.78rem; font-weight: 600; }
.fault .pill, .error-reply .pill { min-width: 7.2rem; }

.verdict { display: grid; grid-template-columns: minmax(0, 1.25fr) repeat(3, minmax(0, 1fr)); margin-top: 1rem; }
.verdict > div + div { border-left: 1px solid var(--line); }
.grade { background: var(--tint); border-radius: 7px 0 0 7px; }
.grade small { display: block; }
.grade strong { display: block; color: var(--tone); font-size: 2.1rem; line-height: 1.15; }
.ticks { display: flex; flex-wrap: wrap; gap: 2px; margin: 0.45rem 0; }
.ticks i { width: 7px; height: 16px; border-radius: 2px; background: var(--tone); }
.ticks .skip { background: var(--line); }
.notice { margin-top: 0.75rem; padding: 0.6rem 1rem; border-left: 4px solid var(--tone); }
.notice ul { margin: 0.2rem 0 0; padding-left: 1.4rem; font-size: 0.93rem; }
.notice b { color: var(--tone); }
.next, .covered { margin-top: 0.75rem; font-size: 0.93rem; }
.next h2 { margin: 0 0 0.4rem; }
.next ol { margin: 0 0 0.6rem; padding-left: 1.4rem; }
.next li + li { margin-top: 0.2rem; }
.next dl { align-items: baseline; }
.next a { display: inline-block; }

.filters { display: flex; flex-wrap: wrap; align-items: center; gap: 0.5rem; margin-top: 1.25rem; }
.filters input, .filters select { padding: 0.4rem 0.6rem; font: inherit; }
.filters select { max-width: 100%; }
.compare { display: flex; flex: 1 1 100%; flex-wrap: wrap; align-items: center; gap: 0.5rem; min-width: 0; }
.filters input { flex: 1 1 14rem; min-width: 0; }
.filters output { color: var(--soft); font-size: 0.85rem; }

.row:not([hidden]) ~ .row { border-top: 1px solid var(--line); }
.row > summary { display: grid; grid-template-columns: minmax(4.8rem, max-content) minmax(0, 1fr) auto 0.6rem; gap: 0 0.75rem;
  align-items: baseline; padding: 0.55rem 1rem; list-style: none; }
.row > summary::-webkit-details-marker { display: none; }
.row > summary::after { content: "›"; grid-area: 1 / 4; color: var(--soft); }
.row[open] > summary::after { rotate: 90deg; }
.row > summary code { font-size: 0.87rem; font-weight: 600; }
.row > summary .gist { grid-area: 2 / 2 / 3 / 4; color: var(--soft); font-size: 0.9rem; }
.row[open] > summary .gist { display: none; }
.symptom > p { padding: 0.55rem 1rem; background: var(--tint); }
.symptom:first-child > p { border-radius: 7px 7px 0 0; }
.symptom > p span { display: block; font-size: 0.9rem; }
.symptom > .row { margin-left: 1rem; border-left: 1px solid var(--line); }
.body { padding: 0.25rem 1rem 1rem; font-size: 0.93rem; }
.body dl + dl, .body .inset + dl, .body details + dl, .finding > dl { margin-top: 0.3rem; }
.finding + .finding { margin-top: 1rem; padding-top: 1rem; border-top: 1px dashed var(--line); }
.finding > dl:last-child { margin-top: 0.9rem; }

.timeline { margin: 0; padding: 0.25rem 0; list-style: none; }
.timeline li { display: grid; grid-template-columns: 4.5rem 5.5rem minmax(0, 1fr); gap: 0 0.75rem;
  align-items: baseline; padding: 0.15rem 0.75rem 0.15rem 0; }
.timeline .at { text-align: right; font-variant-numeric: tabular-nums; }
.timeline .sent .who { color: var(--link); }
.timeline .note code { color: var(--soft); font-style: italic; }
.timeline .offending { box-shadow: inset 3px 0 var(--red); background: color-mix(in srgb, var(--red) 6%, transparent); }
.traffic, .fault .inset { max-height: none; }
.fold > summary { padding: 0.3rem 0; color: var(--soft); font-size: 0.85rem; }
.traffic .fold > summary { padding-left: 0.75rem; }
.long > summary { list-style: none; }
.long > summary small::after { content: "Show all"; color: var(--link); white-space: nowrap; }
.long[open] > summary small::after { content: "Show less"; }
.long[open] > summary code { display: none; }

.scenario { padding: 0.5rem 0.75rem; }
.steps { display: flex; flex-wrap: wrap; gap: 0.5rem; margin: 0.3rem 0 0; padding: 0; list-style: none; }
.steps li { flex: 0 1 15rem; padding: 0.45rem 0.65rem; font-size: 0.82rem; }
.steps li.played { flex-grow: 1; border-color: var(--soft); }
.steps li.offending { flex-grow: 1; border-color: var(--red); box-shadow: 0 0 0 1px var(--red); }
.failed-call { margin-bottom: 0.3rem; }
.steps dl { grid-template-columns: 4rem minmax(0, 1fr); gap: 0 0.4rem; margin-top: 0.3rem; }

/* The script replaces the padding with the header's true height. */
.scroll { max-height: 88vh; overflow: auto; scroll-padding-top: 10rem; scroll-margin-top: 1rem; }
@media print { .scroll, .inset { max-height: none; } }
table { width: 100%; border-spacing: 0; font-size: 0.85rem; overflow-wrap: normal; }
th, td { padding: 0.35rem 0.6rem; text-align: center; }
tr > * { border-bottom: 1px solid var(--line); }
tbody tr:last-child > * { border-bottom: 0; }
thead { position: sticky; top: 0; z-index: 1; background: var(--card); }
tr > :first-child { position: sticky; left: 0; min-width: 15rem; padding-left: 1rem;
  background: var(--card); text-align: left; font-weight: 400; overflow-wrap: anywhere; }
.change { white-space: nowrap; color: var(--tone); font-size: 0.82rem; }
.worse::before { content: "▼ "; }
.better::before { content: "▲ "; }
.changed::before { content: "◆ "; }
.how { display: block; max-width: 32rem; }
tr:has(.changed) > * { background: color-mix(in srgb, var(--amber) 7%, var(--card)); }
tr:has(.worse) > * { background: color-mix(in srgb, var(--red) 9%, var(--card)); }
tr:has(.better) > * { background: color-mix(in srgb, var(--green) 9%, var(--card)); }
.matrix thead th { vertical-align: bottom; min-width: 7rem; overflow-wrap: anywhere; }
.matrix thead strong { display: block; color: var(--tone); white-space: nowrap; }
.matrix thead small { display: block; font-weight: 400; }
.matrix td { vertical-align: baseline; }
.matrix td summary { list-style: none; }
.matrix td p { max-width: 16rem; margin: 0.25rem auto; text-align: left; overflow-wrap: anywhere; }
.legend { margin-bottom: 0.5rem; }
footer { font-size: 0.87rem; }
footer p { margin-top: 0.75rem; }

@media (max-width: 44rem) {
  h1 { font-size: 1.35rem; }
  .verdict { grid-template-columns: minmax(0, 1fr); }
  .verdict > div + div { padding-block: 0.5rem; border-left: 0; border-top: 1px solid var(--line); }
  .grade { border-radius: 7px 7px 0 0; }
  .row > summary { gap: 0 0.5rem; padding-inline: 0.75rem; }
  .row > summary > span:nth-child(2) { grid-column: 2 / 4; }
  .row > summary > small { grid-area: 2 / 1 / 3 / 5; }
  .row > summary .gist { grid-area: 3 / 1 / 4 / 5; }
  .body { padding-inline: 0.75rem; }
  .body > dl, .finding > dl { grid-template-columns: minmax(0, 1fr); gap: 0; }
  .body > dl dd, .finding > dl dd { margin-bottom: 0.4rem; }
  .timeline li { grid-template-columns: auto 1fr; padding-left: 0.75rem; }
  .timeline li > :last-child { grid-column: 1 / 3; }
  .steps li { flex-grow: 1; }
  .next dl, .covered dl { grid-template-columns: minmax(0, 1fr); gap: 0.1rem; }
  .symptom > .row { margin-left: 0.4rem; }

  /* A row of the matrix becomes a list, in which each result carries its column's name. */
  .scroll { max-height: none; overflow: visible; }
  table, thead, tbody, tr, tr > *, tr > :first-child { display: block; position: static; min-width: 0; text-align: left; }
  thead th:first-child { display: none; }
  .matrix thead strong { display: inline; margin-left: 0.5rem; }
  tbody tr { border-top: 1px solid var(--line); }
  tbody tr > * { border-bottom: 0; }
  td { display: flex; justify-content: space-between; gap: 0.75rem; padding: 0.15rem 1rem; overflow-wrap: anywhere; }
  td:last-child { padding-bottom: 0.6rem; }
  td::before { content: attr(data-name); flex: 1 1 40%; color: var(--soft); }
  td summary { text-align: right; }
  td .pill, td small { white-space: nowrap; }
}
`;
