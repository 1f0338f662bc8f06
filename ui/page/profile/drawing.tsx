import '../viewer/viewer.css';

import { useEffect, useRef } from 'preact/hooks';
import { language } from '../shared/language';
import type { Profile } from '../viewer/types';
import { drawProfile } from '../viewer/viewer';
import { t } from './words';

export function ProfileDrawing({ profile }: { profile: Profile }) {
  const root = useRef<HTMLDivElement>(null);

  useEffect(() => {
    if (root.current) drawProfile(root.current, profile, (phrase) => t(phrase));
  }, [profile, language.value]);
  return <div class="padded" ref={root} />;
}
