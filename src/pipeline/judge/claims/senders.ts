import type { Cause } from '../../../model/causes.ts';
import type { Actor, Subject } from '../../../model/fact.ts';
import { FIRST_USER_UID } from '../../../model/linux.ts';
import { killersNamed } from '../../writers/vocabulary.ts';

const SYSTEM_FOLDERS = ['/usr/', '/lib/', '/sbin/', '/bin/', '/snap/', '/nix/store/'];
/** Above any login user: systemd hands these out to services. */
const DYNAMIC_UIDS = { first: 61184, last: 65519 };

/** What it means that this process sent a signal. A name alone proves nothing: anyone can take one. */
export function causeBehind(
  sender: Actor,
  victim: Subject,
): Extract<Cause, 'peer-signal' | 'oomd' | 'supervisor'> {
  if (sender.pid === 1 || isManagerOfUser(sender, victim)) return 'supervisor';
  // Audit gives no path for a container runtime, which leaves the one that it was started by.
  const path = sender.exe ?? (victim.container ? sender.commandLine?.split(' ')[0] : undefined);
  const fits = {
    system: isInstalledDaemon(sender),
    installed:
      isInSystemFolder(path) &&
      path
        ?.split('/')
        .at(-1)
        ?.startsWith(sender.comm ?? '') === true,
    children: sender.pid !== undefined && sender.pid === victim.ppid,
  };
  // The name on record may be that of a thread.
  const program = isInSystemFolder(sender.exe) ? sender.exe?.split('/').at(-1) : undefined;
  return (
    [...killersNamed(sender.comm), ...killersNamed(program)].find(({ reach }) =>
      reach.some((each) => fits[each]),
    )?.cause ?? 'peer-signal'
  );
}

function isInSystemFolder(exe: string | undefined): boolean {
  return SYSTEM_FOLDERS.some((folder) => exe?.startsWith(folder));
}

function isInstalledDaemon({ exe, uid }: Actor): boolean {
  const isSystemUser =
    uid === undefined || uid < FIRST_USER_UID || (uid >= DYNAMIC_UIDS.first && uid <= DYNAMIC_UIDS.last);
  return isSystemUser && (exe === undefined || isInSystemFolder(exe));
}

function isManagerOfUser(sender: Actor, victim: Subject): boolean {
  const isSystemd =
    sender.exe?.endsWith('/lib/systemd/systemd') || sender.cgroup?.endsWith('.service/init.scope');
  return Boolean(isSystemd) && sender.comm === 'systemd' && sender.uid === (victim.uid ?? sender.uid);
}
