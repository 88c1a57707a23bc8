#include "engine/project/project.h"
#include "tests/ui/driver.h"
#include "ui/annotate/annotate_page.h"

#include <QCheckBox>
#include <QLabel>

using namespace headroom;
using namespace headroom::test;
using namespace headroom::ui;

class QuickTest : public QObject {
    Q_OBJECT

private slots:
    void theUsersOwnClassesAreSuggestedWithNoRun()
    {
        if (const std::optional<Error> error = errorOf(
                [] { Hub::fromEnvironment().fetch(readyMadeModel().pretrained.value().file, {}); }))
            QSKIP(error->what());
        Driver user;
        const Dataset truth = smallDataset(user.scratch, 8, 0);
        Dataset dataset = truth;
        for (Image& image : std::span(dataset.images).first(2))
            image = {.id = image.id, .file = image.file, .size = image.size};
        Project::openOrCreate(user.scratch / "project").add(dataset);
        user.open(user.scratch / "project", MainWindow::Page::Annotate);
        const ImageEditor& editor = user.find<AnnotatePage>()->editor();
        const QUndoStack& undo = user.window->document().undoStack();

        user.find<QCheckBox>("asYouGo")->setChecked(true);
        AWAIT(editor.shownSuggestions() > 0);
        VERIFY_CONTAINS(user.find<QLabel>("suggestionNote")->text().toStdString(),
                        "held-out labels, from 6 images");
        QVERIFY(undo.count() == 0 && user.dataset().images[0].suggestions.empty());

        user.press("Shift+Space");
        const std::vector<Annotation> accepted = user.dataset().images[0].annotations;
        const auto isRight = [&truth](const Annotation& object) {
            return std::ranges::any_of(
                truth.images[0].annotations, [&object](const Annotation& real) {
                    return intersectionOverUnion(real.shape.box, object.shape.box) > 0.5;
                });
        };
        QVERIFY(2 * std::ranges::count_if(accepted, isRight) > std::ssize(accepted));
        QVERIFY(undo.count() == 1 && editor.image()->id == 2);
        user.press("Ctrl+Z");
        QVERIFY(!user.dataset().images[0].labelled && user.dataset().images[0].suggestions.empty());
    }
};

QTEST_MAIN(QuickTest)
#include "quick_test.moc"
