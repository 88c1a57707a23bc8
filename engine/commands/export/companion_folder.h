#pragma once

#include "engine/commands/export/export_model.h"

namespace headroom {

/// The folder that goes with an exported file. Its `description.json` holds the SHA-256 of all that
/// was written, so a later export replaces those files and none that the user made or changed.
class CompanionFolder {
public:
    /// The folder need not be there yet.
    explicit CompanionFolder(Path folder);

    /// Whether `file` is missing, empty, or just as an export left it.
    bool mayReplace(const Path& file) const;

    void write(const ExportedModel& exported, const std::string& card,
               const Monitor& monitor) const;

private:
    Path m_folder;
    std::map<std::string, std::string> m_digests; ///< By the file's name.
};

} // namespace headroom
