// Evaluates the win model that simcc exported. A list is an array of unit indices, one for each copy.
class WinModel {
  static MIN_LIST_COUNT = 200; // for each army and budget
  static MIN_TOTAL_LIST_COUNT = 9600;
  static OPPONENT_COUNT = 24; // random lists of each enemy army, against which a list is scored

  constructor(data) {
    this.data = data;
  }

  summarizeList(list, costs) {
    const { units, slopes, counters, vpSlopes, concaveCount } = this.data;
    const features = slopes.map((_, feature) => {
      const sum = list.reduce((total, unit) => total + units[unit].weights[feature], 0);
      return feature < concaveCount ? Math.log1p(sum) : sum;
    });
    const multiply = (getFactor) => features.reduce((total, value, feature) => total + value * getFactor(feature), 0);
    return {
      list,
      features,
      points: list.reduce((total, unit) => total + costs[unit], 0),
      startingVp: Math.max(0, ...list.map((unit) => units[unit].startingVp)),
      strength: multiply((feature) => slopes[feature]),
      vpSlope: multiply((feature) => vpSlopes[feature]),
      counterTerms: features.map((_, other) => multiply((feature) => counters[feature][other])),
    };
  }

  // Both arguments come from summarizeList.
  predictScore(a, b) {
    const unspentPoints = b.points - a.points;
    const unspentVp = Math.sign(unspentPoints) * (this.data.vpByUnspentPoints[Math.abs(unspentPoints)] ?? 0);
    const lead = unspentVp + a.startingVp - b.startingVp;
    let logit = a.strength - b.strength + lead * (this.data.vpLogit + a.vpSlope + b.vpSlope);
    for (let feature = 0; feature < b.features.length; feature++) logit += a.counterTerms[feature] * b.features[feature];
    return 1 / (1 + Math.exp(-logit));
  }

  // Candidates are drawn from the whole army and rejected, so that one seed gives similar lists at similar costs.
  sampleList(army, budget, costs, seed) {
    const list = [];
    const copyCounts = [];
    let [state, points] = [Math.imul(seed + 1, 0x2c1b3c6d), budget];
    const canBuy = (unit) => costs[unit] <= points && (copyCounts[unit] ?? 0) < army.maxCopies;
    while (list.length < this.data.maxPurchases && army.units.some(canBuy)) {
      state = (state + 0x9e3779b9) | 0;
      let hash = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
      hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
      const unit = army.units[((hash ^ (hash >>> 16)) >>> 0) % army.units.length];
      if (!canBuy(unit)) continue;
      list.push(unit);
      copyCounts[unit] = (copyCounts[unit] ?? 0) + 1;
      points -= costs[unit];
    }
    return list;
  }

  // Returns the share of even games between random lists, and the best of those lists at each budget.
  auditCosts(costs) {
    const { armies, budgets, evenMargin } = this.data;
    const cellCount = armies.length * budgets.length;
    const listCount = Math.max(WinModel.MIN_LIST_COUNT, Math.ceil(WinModel.MIN_TOTAL_LIST_COUNT / cellCount));
    let [evenShare, seed] = [0, 0];
    const strongest = budgets.map((budget) => {
      const samples = armies.map((army) =>
        Array.from({ length: listCount }, () => this.summarizeList(this.sampleList(army, budget, costs, seed++), costs)),
      );
      let best = { score: -1 };
      armies.forEach(({ enemies, label }, army) => {
        const opponents = enemies.flatMap((enemy) => samples[enemy].slice(0, WinModel.OPPONENT_COUNT));
        samples[army].forEach((own, index) => {
          const opponent = samples[enemies[index % enemies.length]][(index + 1) % listCount];
          evenShare += (Math.abs(this.predictScore(own, opponent) - 0.5) <= evenMargin) / cellCount / listCount;
          const score = opponents.reduce((total, other) => total + this.predictScore(own, other), 0) / opponents.length;
          if (score > best.score) best = { budget, label, list: own.list, score };
        });
      });
      return best;
    });
    return { evenShare, strongest };
  }
}
