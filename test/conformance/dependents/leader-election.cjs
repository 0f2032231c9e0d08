// Two electors of @codedependant/kubernetes-leader-election. The first leads, renews and stops, and the second takes over.
const events = require('node:events');

const { Elector, EVENTS } = require('@codedependant/kubernetes-leader-election');

const [namespace] = process.argv.slice(2);
const log = { child: () => log, debug() {}, error: (error) => console.error(error) };

async function main() {
  const options = { namespace, log, lease_name: 'leader', renew_interval_ms: 200, lease_duration_sec: 60 };
  const [first, second] = ['first', 'second'].map((identity) => new Elector({ ...options, identity }));
  const leaders = () => [first, second].filter((each) => each.current_leader).map(({ identity }) => identity);

  await Promise.all([events.once(first, EVENTS.LEASE_RENEWED), first.start()]);
  await second.tryToBecomeLeader();
  const before = leaders();
  // A stop just after a renewal does not race with the next one.
  await events.once(first, EVENTS.LEASE_RENEWED);
  await first.stop();
  await second.tryToBecomeLeader();
  const { holderIdentity } = (await second.getLease()).spec;

  const elsewhere = { name: 'leader', namespace: 'kube-system' };
  const refusal = await second.client.readNamespacedLease(elsewhere).catch(({ body }) => JSON.parse(body).message);
  console.log(JSON.stringify({ job: [before, second.current_leader, holderIdentity], refusal }));
  process.exit();
}

void main();
