import './shared/theme.css';
import './shared/widgets.css';

import { render } from 'preact';
import { guardControls } from './shared/guards';
import { watchJobs } from './shared/jobs';
import { App } from './shell/app';

guardControls();
void watchJobs();
render(<App />, document.body);
