type Test<Seeker, Offer> = (seeker: Seeker, offer: Offer) => boolean;

/**
 * Gives as many seekers as possible an offer that fits, each offer once (a maximum bipartite
 * matching, by augmenting paths). A seeker keeps its own offer unless another needs it.
 */
export function matchUp<Seeker, Offer>(
  seekers: Seeker[],
  offers: Offer[],
  fits: Test<Seeker, Offer>,
  isOwn: Test<Seeker, Offer>,
): [Seeker, Offer][] {
  const holders = new Map<Offer, Seeker>();
  const unplaced: Seeker[] = [];
  for (const seeker of seekers) {
    const own = offers.find((offer) => isOwn(seeker, offer) && fits(seeker, offer));
    if (own === undefined) unplaced.push(seeker);
    else holders.set(own, seeker);
  }

  const place = (seeker: Seeker, tried: Set<Offer>): boolean => {
    const fitting = offers.filter((offer) => fits(seeker, offer) && !tried.has(offer));
    for (const offer of fitting) tried.add(offer);
    const canMove = (holder: Seeker | undefined) => holder !== undefined && place(holder, tried);
    const offer =
      fitting.find((each) => !holders.has(each)) ??
      fitting.find((each) => canMove(holders.get(each)));
    if (offer !== undefined) holders.set(offer, seeker);
    return offer !== undefined;
  };
  for (const seeker of unplaced) place(seeker, new Set());
  return [...holders].map(([offer, seeker]) => [seeker, offer]);
}
