import fc from 'fast-check';
import { selectorFor } from '../../../../src/pipeline/sources/audit/select.ts';

test("a pid's lines are found in their order, whichever of its digits is rarest", () => {
  const pids = fc.oneof(fc.integer({ min: 1, max: 20_000 }), fc.integer({ min: 1, max: 4_194_304 }));
  const digits = fc.string({ unit: fc.constantFrom(...'0123456789'), maxLength: 60, size: 'max' });
  fc.assert(
    fc.property(pids, digits, (pid, filler) => {
      const lines = [
        `type=OBJ_PID msg=audit(1.000:1): opid=${pid} ocomm="${pid} "`,
        ...[pid + 1, pid * 10, `1${pid}`].map(
          (other) => `type=SYSCALL a0=${filler} ppid=${pid} pid=${other} uid=0`,
        ),
        `type=SYSCALL msg=audit(2.000:2): pid=${pid} uid=0`,
      ];
      const select = selectorFor({ kind: 'pid', pid });
      expect(select(Buffer.from(lines.join('\n')))).toEqual([lines[0], lines[4]]);
    }),
    { seed: 14, numRuns: 500 },
  );
});
