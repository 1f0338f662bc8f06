/* The programs in agent/ have no catalogue, since a host may compile them for itself. What the
 * sampler and the runner say is English in their reports and in recordings, and is translated here.
 */
#pragma once

/* A new string. Whatever is not known stays as it is. */
char *tn_agent_text_translate(const char *text);
