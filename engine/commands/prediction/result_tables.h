#pragma once

#include "engine/commands/prediction/result_files.h"

#include <fstream>

namespace headroom {

/// A text file that is created with its first piece, and holds all pieces so far at any time.
class GrowingFile {
public:
    explicit GrowingFile(Path file) : m_file(std::move(file)) {}

    bool isBegun() const { return m_stream.is_open(); }
    void append(std::string_view text);

private:
    Path m_file;
    std::ofstream m_stream;
};

/// For `ObjectTable` and `CountTable`.
std::unique_ptr<ResultWriter> makeTableWriter(const ResultDestination& destination,
                                              const ModelDescription& model);

} // namespace headroom
