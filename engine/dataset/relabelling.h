#pragma once

#include "engine/dataset/dataset.h"

#include <set>

namespace headroom {

/// More than the rounding of a format, and less than anybody corrects.
inline constexpr double samePlace = 0.01;

/// How the objects of one labelled image change.
struct LabelChange {
    Path image;
    std::size_t added = 0;
    std::size_t removed = 0;
    std::size_t changed = 0;
};

/// Gives `object` each kind of part that only `other` has, and the attributes and track that it
/// lacks.
void complement(Annotation& object, const Annotation& other);

/// Reconciles the labels that an image has with those that an import brings for it. An object that
/// both have keeps its id, and whatever the import's format could not carry.
class Relabeller {
public:
    /// `declared` are the classes that `incoming` knows of.
    Relabeller(const Dataset& incoming, std::set<ClassId> declared);

    Image replaced(const Image& held, const Image& incoming, LabelChange& change) const;
    /// It only adds. Empty if the two disagree.
    std::optional<Image> complemented(const Image& held, const Image& incoming,
                                      LabelChange& change) const;

private:
    Annotation corrected(const Annotation& old, Annotation object) const;
    /// A file of keypoints repeats the objects of some classes, and says nothing of the others.
    bool isSilentOn(const Annotation& held) const
    {
        return m_hasKeypoints && !m_declared.contains(held.classId);
    }

    std::set<ClassId> m_declared;
    // What the whole import has none of, its format probably cannot hold.
    bool m_hasMasks = false;
    bool m_hasKeypoints = false;
    bool m_hasRotatedBoxes = false;
    bool m_hasTracks = false;
    bool m_hasAttributes = false;
    bool m_hasCrowds = false;
    bool m_hasDifficult = false;
};

} // namespace headroom
