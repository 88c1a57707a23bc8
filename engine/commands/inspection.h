#pragma once

#include "engine/catalogue/catalogue.h"
#include "engine/jobs/events.h"

namespace headroom {

struct ModelListing {
    CatalogueEntry entry;
    std::int64_t parameters = 0; ///< Counted on the real network, with one class.
};

std::vector<ModelListing> listModels();

struct Diagnosis {
    std::vector<DeviceInfo> devices;
    std::map<std::string, std::string> versions;
    Path weightsFolder;
    std::vector<std::string> problems;
};

/// Starts a worker and has it compute. A worker that cannot is a problem in the result rather
/// than an error.
Diagnosis diagnose();

} // namespace headroom
