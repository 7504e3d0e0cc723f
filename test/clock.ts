import { onTestFinished } from 'vitest';

/** Lets a test move this process's two clocks, which keep running. The bot and the local Slack both read them. */
export function movableClocks() {
  const real = { monotonic: performance.now, wall: Date.now };
  const ahead = { monotonic: 0, wall: 0 };
  performance.now = () => real.monotonic.call(performance) + ahead.monotonic;
  Date.now = () => real.wall() + ahead.wall;
  onTestFinished(() => {
    performance.now = real.monotonic;
    Date.now = real.wall;
  });
  return {
    pass(ms: number): void {
      ahead.monotonic += ms;
      ahead.wall += ms;
    },
    setWallClockBack(ms: number): void {
      ahead.wall -= ms;
    },
  };
}
