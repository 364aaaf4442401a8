import { css } from "./css.js";

/** Colours, type, and the parts that every page has. */
export const BASE = css`
  :root {
    color-scheme: light dark;
    --page: #f6f7f9;
    --card: #fff;
    --inset: #f3f5f7;
    --line: #dde1e6;
    --ink: #1b1f24;
    --soft: #59636e;
    --link: #0b5cad;
    --green: #17753a;
    --red: #c2212d;
    --amber: #8a5a00;
    --violet: #6e40c9;
    --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, "Liberation Mono", monospace;
  }
  @media (prefers-color-scheme: dark) {
    :root {
      --page: #0e1116;
      --card: #161b22;
      --inset: #0e1116;
      --line: #30363d;
      --ink: #e6edf3;
      --soft: #9aa4af;
      --link: #6cb0ff;
      --green: #4cc368;
      --red: #ff8078;
      --amber: #e0ac3a;
      --violet: #bc9bff;
    }
  }
  .pass,
  .hardened,
  .strict,
  .better {
    --tone: var(--green);
  }
  .failure,
  .fail,
  .none,
  .worse {
    --tone: var(--red);
  }
  .warning,
  .core,
  .changed {
    --tone: var(--amber);
  }
  .blocked,
  .error {
    --tone: var(--violet);
  }
  .skip,
  .known,
  .ungraded {
    --tone: var(--soft);
  }
  * {
    box-sizing: border-box;
    --tint: color-mix(in srgb, var(--tone) 12%, transparent);
  }
  [hidden] {
    display: none !important;
  }
  body {
    margin: 0;
    background: var(--page);
    color: var(--ink);
    font:
      15px/1.5 system-ui,
      "Segoe UI",
      sans-serif;
  }
  main {
    max-width: 68rem;
    margin: 0 auto;
    padding: 1.75rem 1rem 3rem;
    overflow-wrap: anywhere;
  }
  main:has(.matrix) {
    max-width: 96rem;
  }
  h1 {
    margin: 0;
    font-size: 1.7rem;
    line-height: 1.25;
  }
  h2 {
    margin: 1.75rem 0 0.5rem;
    font-size: 1.1rem;
    word-spacing: 0.1em;
  }
  h2 small {
    display: inline-block;
    font-size: 0.85rem;
    font-weight: 400;
  }
  h3 {
    margin: 1rem 0 0.35rem;
    font-size: 0.85rem;
  }
  p,
  pre,
  dl,
  dd {
    margin: 0;
  }
  a {
    color: var(--link);
  }
  code,
  pre {
    font: 0.82rem/1.5 var(--mono);
  }
  pre,
  .copy code,
  .timeline code {
    white-space: pre-wrap;
  }
  small,
  dt,
  h3,
  .soft {
    color: var(--soft);
  }
  small {
    font-size: 0.82rem;
  }
  mark {
    color: inherit;
    background: color-mix(in srgb, var(--red) 22%, transparent);
    border-bottom: 2px solid var(--red);
  }
  summary {
    cursor: pointer;
  }
  dl {
    display: grid;
    grid-template-columns: 5.5rem minmax(0, 1fr);
    gap: 0.3rem 0.75rem;
  }
  .inset,
  .copy,
  .steps li,
  .copy button,
  .filters input,
  .filters select {
    border: 1px solid var(--line);
    border-radius: 6px;
  }
  .card,
  .steps li,
  .copy button,
  .filters input,
  .filters select {
    background: var(--card);
    color: inherit;
  }
  .card {
    border: 1px solid var(--line);
    border-radius: 8px;
  }
  .inset {
    background: var(--inset);
    max-height: 26rem;
    overflow: auto;
  }
  pre.inset,
  .tail pre {
    padding: 0.5rem 0.75rem;
  }
  .tail {
    display: flex;
    flex-direction: column-reverse;
    max-height: 14rem;
  }
  .padded,
  .verdict > div {
    padding: 0.9rem 1rem;
  }
  .actual {
    color: var(--red);
  }
  .copy {
    display: flex;
    align-items: flex-start;
    gap: 0.5rem;
    padding: 0.3rem 0.3rem 0.3rem 0.6rem;
    background: var(--inset);
  }
  .copy code {
    flex: 1;
    align-self: center;
  }
  .copy button {
    flex: none;
    min-width: 4.2rem;
    padding: 0.15rem 0.5rem;
    font: inherit;
    font-size: 0.82rem;
    cursor: pointer;
  }
  .anchor {
    padding: 0 0.3rem;
    color: var(--soft);
    text-decoration: none;
  }
  .anchor:hover {
    color: var(--link);
  }
  .row {
    scroll-margin-top: 1rem;
  }
  .row.linked > summary,
  tr.linked > th {
    box-shadow: inset 3px 0 var(--link);
  }
  .pill {
    display: inline-block;
    min-width: 4.2rem;
    padding: 0.05rem 0.5rem;
    border-radius: 1rem;
    text-align: center;
    color: var(--tone);
    background: var(--tint);
    font-size: 0.78rem;
    font-weight: 600;
  }
  .fault .pill,
  .error-reply .pill {
    min-width: 7.2rem;
  }

  .filters {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 0.5rem;
    margin-top: 1.25rem;
  }
  .filters input,
  .filters select {
    padding: 0.4rem 0.6rem;
    font: inherit;
  }
  .filters select {
    max-width: 100%;
  }
  .compare {
    display: flex;
    flex: 1 1 100%;
    flex-wrap: wrap;
    align-items: center;
    gap: 0.5rem;
    min-width: 0;
  }
  .filters input {
    flex: 1 1 14rem;
    min-width: 0;
  }
  .filters output {
    color: var(--soft);
    font-size: 0.85rem;
  }

  footer {
    font-size: 0.87rem;
  }
  footer p {
    margin-top: 0.75rem;
  }

  @media (max-width: 44rem) {
    h1 {
      font-size: 1.35rem;
    }
  }
`;
