#pragma once

#include "engine/dataset/image_edits.h"
#include "ui/document/document.h"

#include <set>

namespace headroom::ui {

using Selection = std::set<ObjectId>;

/// The image that is being annotated, what is selected in it, and each thing that can be done to
/// it, as one edit. Without an image, those do nothing.
class ImageEditor : public QObject {
    Q_OBJECT

public:
    explicit ImageEditor(Document& document, QObject* parent = nullptr);

    const Dataset& dataset() const { return m_document.dataset(); }
    /// Null if there is none. It lasts until the next edit.
    const Image* image() const { return dataset().findImage(m_id); }
    void setImage(ImageId id);

    /// All of these are objects of the image.
    const Selection& selection() const { return m_selection; }
    std::vector<Annotation> selectedObjects() const;
    void select(Selection selection);
    /// The suggestions on show are the first that many, which reach the threshold.
    std::size_t shownSuggestions() const;
    /// The one that a decision is about: the chosen one, else the best.
    std::optional<std::size_t> suggestion() const;
    void chooseSuggestion(std::size_t index);
    void chooseSuggestionAt(Point point);
    void setThreshold(double threshold);

    /// New boxes get this class, and so do the selected ones.
    void setClass(ClassId id);
    std::optional<ClassId> activeClass() const;

    /// In a project with no class, it also makes one.
    void addObject(const QString& title, const Shape& shape);
    /// Replaces the objects that have the same ids.
    void updateObjects(const QString& title, const std::vector<Annotation>& objects,
                       Document::Merging merging = Document::Merging::Never);
    void deleteSelection();
    void duplicate();
    /// The selection or, with none, all boxes.
    void copy();
    void paste();
    void copyFrom(const Image& other);
    /// Accepts the suggestions on show, and finishes the image unless doubtful ones are hidden.
    /// With none to accept, it takes that back from an image that is reviewed.
    void toggleReviewed();
    /// With its boxes.
    void markAsEmpty();
    void decide(Decision decision, bool all);

signals:
    void imageChanged();
    /// Anything on show has changed.
    void changed();

private:
    void dropVanishedFromSelection();
    void append(const QString& title, const std::vector<Annotation>& more);

    Document& m_document;
    ImageId m_id = 0;
    Selection m_selection;
    std::size_t m_suggestion = 0;
    double m_threshold = 0;
    ClassId m_class = 0;
    std::vector<Annotation> m_clipboard;
};

} // namespace headroom::ui
