#include "base/secret/signing_key.h"

#include "base/home.h"

char *tn_signing_key_path(const TnProject *project)
{
    return tn_project_path(project, "tee", "key") ?: tn_home_path(TN_HOME_CONFIG, "tee/key.pem");
}
