#pragma once

#include "engine/commands/prediction/prediction_session.h"
#include "engine/commands/project/contents.h"
#include "ui/document/edit_writer.h"
#include "ui/widgets/latest_answer.h"

#include <QColor>
#include <QHash>
#include <QUndoStack>

namespace headroom::ui {

/// The open project as the pages see it. Every change is an edit, which can be undone and is stored
/// at once.
class Document : public QObject {
    Q_OBJECT

public:
    explicit Document(QObject* parent = nullptr);

    /// Forgets what could be undone.
    void open(ProjectContents contents);
    bool isOpen() const { return m_writer != nullptr; }
    bool isStored() const { return !m_writer || m_writer->isIdle(); }

    const Path& folder() const { return m_contents.folder; }
    const Dataset& dataset() const { return m_contents.dataset; }
    ClassId freeClassId() const { return m_contents.freeIds.forClass; }
    ImageId freeImageId() const { return m_contents.freeIds.forImage; }
    qsizetype boxesOf(ClassId id) const { return m_boxes.value(id); }
    /// That of the class with this name. `label` picks one for a class that the project lacks.
    QColor colourNamed(const std::string& name, int label) const;
    QUndoStack& undoStack() { return m_undoStack; }
    /// For all pages. Background work may outlive the document, and so shares it.
    const std::shared_ptr<PredictionSession>& predictions() const { return m_predictions; }

    enum class Merging { Never, WithItsKind };
    /// An empty edit does nothing. Merged edits of one image and title are one step of undo.
    void perform(const QString& title, Edit edit, Merging merging = Merging::Never);
    /// Makes a step of undo of an edit that the project has been through already.
    void remember(const QString& title, Edit edit);
    /// Performs an edit that may be refused, which is then a `problem`.
    void attempt(const QString& title, const std::function<Edit()>& make);

signals:
    /// Everything may have changed.
    void opened();
    /// Just before that, if it is another project. What was said or begun for the last one is void.
    void left();
    void edited(const headroom::Edit& edit);
    /// An undo or redo has changed this image alone.
    void revisited(headroom::ImageId id);
    void runsChanged();

    void problem(const QString& message);
    void storingFailed(const QString& message);
    void stored();

private:
    class Command;

    void apply(Edit edit);

    void reloadIfStale();

    ProjectContents m_contents;
    QHash<ClassId, qsizetype> m_boxes;
    QUndoStack m_undoStack;
    std::shared_ptr<PredictionSession> m_predictions = std::make_shared<PredictionSession>();
    bool m_isStale = false;
    std::unique_ptr<EditWriter> m_writer;
    LatestAnswer<ProjectContents> m_reload;
};

} // namespace headroom::ui
