import { css } from "./css.js";

/** The table of a matrix. */
export const MATRIX = css`
  /* The script replaces the padding with the header's true height. */
  .scroll {
    max-height: 88vh;
    overflow: auto;
    scroll-padding-top: 10rem;
    scroll-margin-top: 1rem;
  }
  @media print {
    .scroll,
    .inset {
      max-height: none;
    }
  }
  table {
    width: 100%;
    border-spacing: 0;
    font-size: 0.85rem;
    overflow-wrap: normal;
  }
  th,
  td {
    padding: 0.35rem 0.6rem;
    text-align: center;
  }
  tr > * {
    border-bottom: 1px solid var(--line);
  }
  tbody tr:last-child > * {
    border-bottom: 0;
  }
  thead {
    position: sticky;
    top: 0;
    z-index: 1;
    background: var(--card);
  }
  tr > :first-child {
    position: sticky;
    left: 0;
    min-width: 15rem;
    padding-left: 1rem;
    background: var(--card);
    text-align: left;
    font-weight: 400;
    overflow-wrap: anywhere;
  }
  .change {
    white-space: nowrap;
    color: var(--tone);
    font-size: 0.82rem;
  }
  .worse::before {
    content: "▼ ";
  }
  .better::before {
    content: "▲ ";
  }
  .changed::before {
    content: "◆ ";
  }
  .how {
    display: block;
    max-width: 32rem;
  }
  tr:has(.changed) > * {
    background: color-mix(in srgb, var(--amber) 7%, var(--card));
  }
  tr:has(.worse) > * {
    background: color-mix(in srgb, var(--red) 9%, var(--card));
  }
  tr:has(.better) > * {
    background: color-mix(in srgb, var(--green) 9%, var(--card));
  }
  .matrix thead th {
    vertical-align: bottom;
    min-width: 7rem;
    overflow-wrap: anywhere;
  }
  .matrix thead strong {
    display: block;
    color: var(--tone);
    white-space: nowrap;
  }
  .matrix thead small {
    display: block;
    font-weight: 400;
  }
  .matrix td {
    vertical-align: baseline;
  }
  .matrix td summary {
    list-style: none;
  }
  .matrix td p {
    max-width: 16rem;
    margin: 0.25rem auto;
    text-align: left;
    overflow-wrap: anywhere;
  }
  .legend {
    margin-bottom: 0.5rem;
  }

  @media (max-width: 44rem) {
    /* A row of the matrix becomes a list, in which each result carries its column's name. */
    .scroll {
      max-height: none;
      overflow: visible;
    }
    table,
    thead,
    tbody,
    tr,
    tr > *,
    tr > :first-child {
      display: block;
      position: static;
      min-width: 0;
      text-align: left;
    }
    thead th:first-child {
      display: none;
    }
    .matrix thead strong {
      display: inline;
      margin-left: 0.5rem;
    }
    tbody tr {
      border-top: 1px solid var(--line);
    }
    tbody tr > * {
      border-bottom: 0;
    }
    td {
      display: flex;
      justify-content: space-between;
      gap: 0.75rem;
      padding: 0.15rem 1rem;
      overflow-wrap: anywhere;
    }
    td:last-child {
      padding-bottom: 0.6rem;
    }
    td::before {
      content: attr(data-name);
      flex: 1 1 40%;
      color: var(--soft);
    }
    td summary {
      text-align: right;
    }
    td .pill,
    td small {
      white-space: nowrap;
    }
  }
`;
