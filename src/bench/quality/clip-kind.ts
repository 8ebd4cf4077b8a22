import type { ClipResult, QualityReport } from './report.ts';
import type { Clip } from './suite.ts';

/** What a clip tests, which decides the tables that show it. */
export type ClipKind = 'motion' | 'rest' | 'cut' | 'change' | 'flight' | 'scaled';

export function isStill({ camera, animation, cut }: Clip): boolean {
  return !cut && animation === undefined && !camera.orbitDegrees && !camera.panDegrees && !camera.dolly;
}

export function kindOf(clip: Clip): ClipKind {
  if (clip.scaled) return 'scaled';
  if (clip.cut) return 'cut';
  if (clip.changeFrame) return 'change';
  if (isStill(clip)) return 'rest';
  return clip.camera.swingFrames ? 'flight' : 'motion';
}

/** The finished clips of a kind, each with its entry in the suite. */
export function clipsOfKind({ suite, clips }: QualityReport, kind: ClipKind): (ClipResult & { entry: Clip })[] {
  return clips.map((clip, i) => ({ ...clip, entry: suite.clips[i] })).filter(({ entry }) => kindOf(entry) === kind);
}

/** What totals are taken over. A clip at rest would flatter every method with a history. */
export function headlineClips(report: QualityReport): readonly ClipResult[] {
  const moving = clipsOfKind(report, 'motion');
  return moving.length > 0 ? moving : report.clips;
}
