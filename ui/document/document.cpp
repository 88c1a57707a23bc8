#include "ui/document/document.h"

#include "ui/widgets/engine_text.h"
#include "ui/widgets/theme.h"

namespace headroom::ui {

class Document::Command : public QUndoCommand {
public:
    Command(Document& document, const QString& title, Edit edit, Merging merging)
        : QUndoCommand(title), m_document(document), m_edit(std::move(edit)), m_merging(merging)
    {
    }

    void undo() override { run(m_edit.inverse()); }
    void redo() override
    {
        if (!std::exchange(m_isDone, false))
            run(m_edit);
    }
    /// The undo stack carries out each command that it is given.
    void markAsDone()
    {
        m_isDone = true;
        m_isNew = false;
    }
    int id() const override { return m_merging == Merging::WithItsKind && isOfOneImage() ? 1 : -1; }

    bool mergeWith(const QUndoCommand* other) override
    {
        const ImageChange& next = static_cast<const Command*>(other)->m_edit.images.front();
        if (other->text() != text() || next.id() != m_edit.images.front().id())
            return false;
        m_edit.images.front().append(next);
        return true;
    }

private:
    bool isOfOneImage() const { return m_edit.images.size() == 1 && !m_edit.addsOrRemovesImages(); }

    void run(Edit edit)
    {
        m_document.apply(std::move(edit));
        if (!std::exchange(m_isNew, false) && isOfOneImage())
            emit m_document.revisited(m_edit.images.front().id());
    }

    Document& m_document;
    Edit m_edit;
    Merging m_merging;
    bool m_isNew = true;
    bool m_isDone = false;
};

Document::Document(QObject* parent)
    : QObject(parent),
      m_reload(
          [this](ProjectContents contents) {
              m_isStale = false;
              if (contents.dataset != dataset())
                  open(std::move(contents));
              else
                  m_contents.freeIds = contents.freeIds;
          },
          [this](const QString& message) { emit problem(message); })
{
    m_undoStack.setUndoLimit(1000);
}

void Document::open(ProjectContents contents)
{
    m_reload.cancel();
    m_isStale = false;
    if (!m_writer || contents.folder != folder()) {
        if (m_writer)
            emit left();
        m_writer = std::make_unique<EditWriter>(contents.folder);
        connect(m_writer.get(), &EditWriter::failed, this, &Document::storingFailed);
        connect(m_writer.get(), &EditWriter::caughtUp, this, &Document::stored);
        connect(m_writer.get(), &EditWriter::caughtUp, this, &Document::reloadIfStale);
        connect(m_writer.get(), &EditWriter::changedElsewhere, this, [this](bool conflict) {
            if (conflict)
                emit problem(tr("Another program had just changed the same labels, so your last "
                                "change was not stored. Please make it again."));
            m_isStale = true;
            reloadIfStale();
        });
    }
    m_contents = std::move(contents);
    m_undoStack.clear();
    m_boxes.clear();
    for (const Image& image : dataset().images) {
        for (const Annotation& object : image.annotations)
            ++m_boxes[object.classId];
    }
    emit opened();
}

QColor Document::colourNamed(const std::string& name, int label) const
{
    const auto own = std::ranges::find(dataset().classes, name, &ObjectClass::name);
    return own != dataset().classes.end() ? colourOf(*own) : colourOfLabel(label);
}

void Document::perform(const QString& title, Edit edit, Merging merging)
{
    if (!edit.empty())
        m_undoStack.push(new Command(*this, title, std::move(edit), merging));
}

void Document::remember(const QString& title, Edit edit)
{
    if (edit.empty())
        return;
    auto* command = new Command(*this, title, std::move(edit), Merging::Never);
    command->markAsDone();
    m_undoStack.push(command);
}

void Document::attempt(const QString& title, const std::function<Edit()>& make)
{
    try {
        perform(title, make());
    } catch (const Error& error) {
        emit problem(engineText(error));
    }
}

void Document::apply(Edit edit)
{
    m_reload.cancel(); // What it is reading lacks this edit.
    headroom::apply(edit, m_contents.dataset);
    for (const ImageChange& image : edit.images) {
        for (const auto& [before, after] : image.objects) {
            if (before)
                --m_boxes[before->classId];
            if (after)
                ++m_boxes[after->classId];
        }
    }
    for (const Change<ObjectClass>& change : edit.classes)
        m_contents.freeIds.forClass = std::max(freeClassId(), change.id() + 1);
    for (const ImageChange& change : edit.images)
        m_contents.freeIds.forImage = std::max(freeImageId(), change.id() + 1);
    emit edited(edit);
    m_writer->store(std::move(edit));
}

void Document::reloadIfStale()
{
    if (m_isStale && isStored())
        m_reload.ask([project = folder()](const Monitor&) { return openProject(project); });
}

} // namespace headroom::ui

#include "moc_document.cpp"
