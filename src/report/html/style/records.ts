import { css } from "./css.js";

/** The messages and steps around a failure. */
export const RECORDS = css`
  .timeline {
    margin: 0;
    padding: 0.25rem 0;
    list-style: none;
  }
  .timeline li {
    display: grid;
    grid-template-columns: 4.5rem 5.5rem minmax(0, 1fr);
    gap: 0 0.75rem;
    align-items: baseline;
    padding: 0.15rem 0.75rem 0.15rem 0;
  }
  .timeline .at {
    text-align: right;
    font-variant-numeric: tabular-nums;
  }
  .timeline .sent .who {
    color: var(--link);
  }
  .timeline .note code {
    color: var(--soft);
    font-style: italic;
  }
  .timeline .offending {
    box-shadow: inset 3px 0 var(--red);
    background: color-mix(in srgb, var(--red) 6%, transparent);
  }
  .traffic,
  .fault .inset {
    max-height: none;
  }
  .fold > summary {
    padding: 0.3rem 0;
    color: var(--soft);
    font-size: 0.85rem;
  }
  .traffic .fold > summary {
    padding-left: 0.75rem;
  }
  .long > summary {
    list-style: none;
  }
  .long > summary small::after {
    content: "Show all";
    color: var(--link);
    white-space: nowrap;
  }
  .long[open] > summary small::after {
    content: "Show less";
  }
  .long[open] > summary code {
    display: none;
  }

  .scenario {
    padding: 0.5rem 0.75rem;
  }
  .steps {
    display: flex;
    flex-wrap: wrap;
    gap: 0.5rem;
    margin: 0.3rem 0 0;
    padding: 0;
    list-style: none;
  }
  .steps li {
    flex: 0 1 15rem;
    padding: 0.45rem 0.65rem;
    font-size: 0.82rem;
  }
  .steps li.played {
    flex-grow: 1;
    border-color: var(--soft);
  }
  .steps li.offending {
    flex-grow: 1;
    border-color: var(--red);
    box-shadow: 0 0 0 1px var(--red);
  }
  .failed-call {
    margin-bottom: 0.3rem;
  }
  .steps dl {
    grid-template-columns: 4rem minmax(0, 1fr);
    gap: 0 0.4rem;
    margin-top: 0.3rem;
  }

  @media (max-width: 44rem) {
    .timeline li {
      grid-template-columns: auto 1fr;
      padding-left: 0.75rem;
    }
    .timeline li > :last-child {
      grid-column: 1 / 3;
    }
    .steps li {
      flex-grow: 1;
    }
  }
`;
