#pragma once

#include "engine/formats/parsed_labels.h"
#include "engine/formats/source.h"

namespace headroom {

/// For formats that declare no classes: the list that labelling tools keep in or just above their
/// folder, such as LabelMe's `labels.txt`, if it names a class that `isUsed`. One at most.
std::vector<ClassList> classListsBeside(const ImportSource& source,
                                        const std::function<bool(const std::string&)>& isUsed);

} // namespace headroom
