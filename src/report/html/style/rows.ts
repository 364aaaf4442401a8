import { css } from "./css.js";

/** The rows of checks, faults and error replies. */
export const ROWS = css`
  .row:not([hidden]) ~ .row {
    border-top: 1px solid var(--line);
  }
  .row > summary {
    display: grid;
    grid-template-columns: minmax(4.8rem, max-content) minmax(0, 1fr) auto 0.6rem;
    gap: 0 0.75rem;
    align-items: baseline;
    padding: 0.55rem 1rem;
    list-style: none;
  }
  .row > summary::-webkit-details-marker {
    display: none;
  }
  .row > summary::after {
    content: "›";
    grid-area: 1 / 4;
    color: var(--soft);
  }
  .row[open] > summary::after {
    rotate: 90deg;
  }
  .row > summary code {
    font-size: 0.87rem;
    font-weight: 600;
  }
  .row > summary .gist {
    grid-area: 2 / 2 / 3 / 4;
    color: var(--soft);
    font-size: 0.9rem;
  }
  .row[open] > summary .gist {
    display: none;
  }
  .symptom > p {
    padding: 0.55rem 1rem;
    background: var(--tint);
  }
  .symptom:first-child > p {
    border-radius: 7px 7px 0 0;
  }
  .symptom > p span {
    display: block;
    font-size: 0.9rem;
  }
  .symptom > .row {
    margin-left: 1rem;
    border-left: 1px solid var(--line);
  }
  .body {
    padding: 0.25rem 1rem 1rem;
    font-size: 0.93rem;
  }
  .body dl + dl,
  .body .inset + dl,
  .body details + dl,
  .finding > dl {
    margin-top: 0.3rem;
  }
  .finding + .finding {
    margin-top: 1rem;
    padding-top: 1rem;
    border-top: 1px dashed var(--line);
  }
  .finding > dl:last-child {
    margin-top: 0.9rem;
  }

  @media (max-width: 44rem) {
    .row > summary {
      gap: 0 0.5rem;
      padding-inline: 0.75rem;
    }
    .row > summary > span:nth-child(2) {
      grid-column: 2 / 4;
    }
    .row > summary > small {
      grid-area: 2 / 1 / 3 / 5;
    }
    .row > summary .gist {
      grid-area: 3 / 1 / 4 / 5;
    }
    .body {
      padding-inline: 0.75rem;
    }
    .body > dl,
    .finding > dl {
      grid-template-columns: minmax(0, 1fr);
      gap: 0;
    }
    .body > dl dd,
    .finding > dl dd {
      margin-bottom: 0.4rem;
    }
    .symptom > .row {
      margin-left: 0.4rem;
    }
  }
`;
