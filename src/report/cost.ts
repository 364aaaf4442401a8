import type { Report, Tokens } from "./schema.js";
import { counted } from "./text.js";

type Cost = Report["cost"];

export function addTokens(cost: Cost, tokens: Tokens | undefined): void {
  if (!tokens) return;
  const { input = 0, output = 0, total = 0 } = cost.tokens ?? {};
  cost.tokens = {
    input: input + tokens.input,
    output: output + tokens.output,
    total: total + tokens.total,
  };
}

export function totalCost(costs: Cost[]): Cost {
  const total: Cost = { launches: 0, steps: 0, messages: 0 };
  for (const { launches, steps, messages, tokens } of costs) {
    total.launches += launches;
    total.steps += steps;
    total.messages += messages;
    addTokens(total, tokens);
  }
  return total;
}

export function tokensLine({ input, output, total }: Tokens): string {
  const all = counted(total, "token");
  return input + output > 0 ? `${all} (${input} in, ${output} out)` : all;
}
