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
    /// Null if there is none. It lasts until the next edit or offer.
    const Image* image() const { return m_offered ? &*m_offered : dataset().findImage(m_id); }
    void setImage(ImageId id);
    /// Shows suggestions on an image that has neither labels nor suggestions. They enter the
    /// project only along with its first edit, so that merely looking at images leaves nothing to
    /// undo.
    void offer(std::vector<Suggestion> suggestions);

    /// All of these are objects of the image.
    const Selection& selection() const { return m_selection; }
    std::vector<Annotation> selectedObjects() const;
    /// Null unless one object is selected, and it is not locked.
    const Annotation* soleSelected() const;
    void select(Selection selection);
    /// The smallest visible object there that is not locked. Null if there is none.
    const Annotation* objectAt(Point point, double reach) const;
    /// Selects that one, or marks the suggestion there if that is smaller.
    void chooseAt(Point point, double reach);

    /// These last while the project is open. A locked object cannot be picked or changed.
    bool isHidden(const Annotation& object) const;
    bool isLocked(const Annotation& object) const { return m_locked.contains({m_id, object.id}); }
    void toggleHidden();
    void hideClassesOfSelection();
    void showAll();
    void toggleLocked();

    /// The suggestions on show are the first that many, which reach the threshold.
    std::size_t shownSuggestions() const;
    /// The one that a decision is about: the chosen one, else the best.
    std::optional<std::size_t> suggestion() const;
    void chooseSuggestion(std::size_t index);
    void setThreshold(double threshold);

    /// New boxes get this class, and so do the selected ones.
    void setClass(ClassId id);
    std::optional<ClassId> activeClass() const;

    /// The active one. In a project with no class, it makes one.
    ClassId classForNewObject();
    void addObject(const QString& title, const Shape& shape);
    /// Adds an object to any image, or replaces the shape of the one with its id. Returns its id.
    ObjectId putObject(const QString& title, ImageId image, const Annotation& object);
    /// Gives pixels to a class in an image's label map, or to none. Locked regions stay as they
    /// are.
    void paintLabelMap(ImageId image, RunLengths pixels, std::optional<ClassId> classId);
    /// Replaces the objects that have the same ids.
    void updateObjects(const QString& title, const std::vector<Annotation>& objects,
                       Document::Merging merging = Document::Merging::Never);
    void deleteSelection();
    void duplicate();
    /// The selection or, with none, all boxes.
    void copy();
    void paste();
    /// Between the frames of a video, the objects keep a track id.
    void copyFrom(const Image& other);
    void interpolate();
    /// Accepts the suggestions on show, and finishes the image unless doubtful ones are hidden.
    /// With none to accept, it takes that back from an image that is reviewed.
    void toggleReviewed();
    /// With its boxes.
    void markAsEmpty();
    void decide(Decision decision, bool all);
    /// Tells the user why something was not done.
    void report(const QString& problem) { emit m_document.problem(problem); }

signals:
    void imageChanged();
    /// Anything on show has changed.
    void changed();

private:
    using ObjectKeys = std::set<std::pair<ImageId, ObjectId>>;

    void followEdit(const Edit& edit);
    void toggle(ObjectKeys& keys);
    /// As one step of undo with the suggestions on offer, if there are any.
    void perform(const QString& title, const std::function<Edit()>& make);
    void append(const QString& title, const std::vector<Annotation>& more);

    Document& m_document;
    ImageId m_id = 0;
    std::optional<Image> m_offered;
    Selection m_selection;
    ObjectKeys m_hidden;
    ObjectKeys m_locked;
    std::set<ClassId> m_hiddenClasses;
    std::size_t m_suggestion = 0;
    double m_threshold = 0;
    ClassId m_class = 0;
    std::vector<Annotation> m_clipboard;
};

} // namespace headroom::ui
