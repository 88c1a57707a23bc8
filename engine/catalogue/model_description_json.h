#pragma once

#include "engine/catalogue/model_description.h"
#include "engine/text/json.h"

namespace headroom {

/// As a checkpoint's metadata holds it.
void to_json(Json& json, TaskKind task);
void from_json(const Json& json, TaskKind& task);
void to_json(Json& json, const ModelDescription& model);
void from_json(const Json& json, ModelDescription& model);

} // namespace headroom
