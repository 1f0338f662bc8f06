import '../viewer/viewer.css';

import { useEffect, useRef } from 'preact/hooks';
import { language } from '../shared/language';
import { drawExplanation } from '../viewer/changes';
import type { Explanation, Profile } from '../viewer/types';
import { drawProfile } from '../viewer/viewer';
import { t } from './words';

export function ProfileDrawing({ of }: { of: Profile | Explanation }) {
  const root = useRef<HTMLDivElement>(null);

  useEffect(() => {
    if (root.current === null) return;
    if ('changes' in of) drawExplanation(root.current, of, (phrase) => t(phrase));
    else drawProfile(root.current, of, (phrase) => t(phrase));
  }, [of, language.value]);
  return <div class="padded" ref={root} />;
}
