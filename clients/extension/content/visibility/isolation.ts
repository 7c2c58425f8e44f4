// Whether a part of the page looks the same wherever it is moved to: all of it lies within its
// box, and nothing else is painted there.

import { isUnclipped } from "./clips.ts";
import type { Reservation } from "./display-list.ts";
import type { Visibility } from "./index.ts";
import { isDisplaced } from "./legibility.ts";
import { encloses, inset, type Rect } from "./rects.ts";
import type { Surface } from "./surface.ts";

/** An element's part of the surfaces and of the candidates of a walk. */
export interface Stretch {
  surface: Surface;
  end: number;
  firstCandidate: number;
  endOfCandidates: number;
}

/** For after the review. */
export class Isolation {
  private readonly grounds = new Map<Surface, Rect | undefined>();

  constructor(private readonly visibility: Visibility) {}

  isIsolated({ surface, end, firstCandidate, endOfCandidates }: Stretch): boolean {
    const { parent, box, order } = surface;
    const { surfaces, candidates } = this.visibility;
    for (let at = order; at < end; at++) {
      const inner = surfaces[at] as Surface;
      const { position, measuredBox } = inner;
      if (!isPlain(inner) || (position !== "static" && position !== "relative")) return false;
      if (inner.outerClip !== inner.parent?.clip || inner.innerScrollRoot === inner) return false;
      if (measuredBox && !encloses(box, measuredBox)) return false;
    }
    for (let at = firstCandidate; at < endOfCandidates; at++) {
      const candidate = candidates[at];
      if (!candidate?.isPlain || !encloses(box, candidate.box)) return false;
    }
    const isOwn = (other: Surface) => other.order >= order && other.order < end;
    return !!parent && this.isClear(parent, box, isOwn);
  }

  /** For a part that was isolated, and that this walk left out. */
  isStillClear(parent: Surface, place: Reservation): boolean {
    const { isNeeded } = place;
    const isClear = this.isClear(parent, place.box, () => false);
    // It has just found itself there.
    place.isNeeded = isNeeded;
    return isClear;
  }

  private isClear(parent: Surface, box: Rect, isOwn: (surface: Surface) => boolean): boolean {
    if (!this.grounds.has(parent)) this.grounds.set(parent, this.groundOf(parent));
    const ground = this.grounds.get(parent);
    if (!ground || !encloses(ground, box) || !isUnclipped(box, parent.clip)) return false;
    const items = this.visibility.paint.overlapping(parent, inset(box));
    return items.every(({ surface }) => isOwn(surface));
  }

  /** Where the element's content has all the backgrounds around it, and nothing hides that. */
  private groundOf(parent: Surface): Rect | undefined {
    const { paint } = this.visibility;
    const isHidden = isDisplaced(parent, parent.box) || paint.coverOf(parent, parent.box, []);
    return isPlain(parent) && !isHidden ? paint.groundOf(parent) : undefined;
  }
}

function isPlain({ blur, isConcealed, appearsOnScroll, isBehind, isDeferred }: Surface): boolean {
  return !(blur || isConcealed || appearsOnScroll || isBehind || isDeferred);
}
