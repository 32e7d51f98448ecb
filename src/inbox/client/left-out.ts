/** Why a list of requests may not be whole, as one sentence for each cause. */
export function leftOut(silent: number, foreign: number): string[] {
  const brokers = (count: number): string => `${count} ${count === 1 ? 'broker' : 'brokers'}`;
  const lacksKey = `${foreign === 1 ? 'does' : 'do'} not have this key as an --approver`;
  return [
    ...(silent > 0 ? [`left out ${brokers(silent)} that gave no usable reply`] : []),
    ...(foreign > 0 ? [`left out ${brokers(foreign)} that ${lacksKey}`] : []),
  ];
}
