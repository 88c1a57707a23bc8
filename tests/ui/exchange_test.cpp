#include "engine/commands/project/contents.h"
#include "engine/system/files.h"
#include "tests/support/cli.h"
#include "tests/support/imports.h"
#include "tests/support/qt_test.h"
#include "tests/ui/driver.h"
#include "ui/annotate/annotate_page.h"
#include "ui/widgets/banner.h"

#include <QClipboard>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTreeWidget>

using namespace headroom;
using namespace headroom::test;

/// Getting data into a project and out of it, in the window.
class ExchangeTest : public QObject {
    Q_OBJECT

    void confirmImport() const
    {
        QTest::keyClick(m_user->find<QLineEdit>("source"), Qt::Key_Return);
    }

    void takeOffer(const char* bannerText) const
    {
        QTRY_VERIFY(m_user->bannerWith(bannerText) && !m_user->find<QLineEdit>("source"));
        const auto buttons = m_user->bannerWith(bannerText)->findChildren<QPushButton*>();
        QTest::mouseClick(buttons.last(), Qt::LeftButton);
    }

    void chooseFolder(const Path& folder) const
    {
        QTRY_VERIFY(m_user->find<QFileDialog>());
        m_user->find<QFileDialog>()->selectFile(pathToQString(folder));
        static_cast<QDialog*>(m_user->find<QFileDialog>())->accept();
    }

    std::unique_ptr<Driver> m_user;

private slots:
    void init() { m_user = std::make_unique<Driver>(); }

    void oneOfSeveralLabelSetsIsChosen()
    {
        m_user->scratch.writeImage("set/a.jpg");
        m_user->scratch.write("set/first/a.xml", vocFile());
        m_user->scratch.write("set/second/a.xml", vocFile(vocObject("dog", "50", "70")));
        m_user->drop(m_user->scratch / "set");
        confirmImport();
        takeOffer("different sets of labels");
        QCOMPARE(m_user->find<QComboBox>("labelSet")->count(), 2);
        m_user->find<QComboBox>("labelSet")->setCurrentIndex(1);
        confirmImport();
        QTRY_COMPARE(listing(m_user->dataset()), "a train: dog 50 20 20 40,\n");
    }

    void theOtherFrameIsOnOffer()
    {
        const Path photo = m_user->scratch.writeImage("set/a.jpg");
        writeFile(photo, withOrientation(readFile(photo), 3));
        m_user->scratch.write("set/a.xml", vocFile());
        m_user->drop(m_user->scratch / "set");
        confirmImport();
        takeOffer("EXIF rotation");
        QTRY_COMPARE(listing(m_user->dataset()), "a train: cat 70 20 20 40,\n");
    }

    void problemsAreGroupedCountedAndLeadToTheirObject()
    {
        std::string objects = vocObject("cat", "10", "30");
        for (int left = 150; left > 0; --left)
            objects += vocObject("cat", "5", "5");
        m_user->scratch.writeImage("set/a.jpg", {1000, 800});
        m_user->scratch.write("set/a.xml", vocFile(objects + vocObject("cat", "980", "1100")));
        m_user->drop(m_user->scratch / "set");
        confirmImport();
        takeOffer("Problems: 152.");
        QTRY_VERIFY(m_user->find<QLabel>("problemCount")->text().startsWith("Problems: 152."));

        const auto* tree = m_user->find<QTreeWidget>("problems");
        QCOMPARE(tree->topLevelItem(0)->text(0), "Objects that were left out (150)");
        m_user->clickRow("problems", 0);
        m_user->clickChild("problems", 0, 100);
        QCOMPARE(tree->topLevelItem(0)->childCount(), 150);
        m_user->clickChild("problems", 1, 0);
        const std::vector<Annotation> selected =
            m_user->find<ui::AnnotatePage>()->editor().selectedObjects();
        QVERIFY(selected.size() == 1 && selected[0].shape.box.x == 980);
        QCOMPARE_GT(m_user->canvas()->viewport().zoom(), 2);
    }

    void replacingLabelsIsPreviewedAndUndone()
    {
        m_user->scratch.writeImage("set/a.jpg");
        m_user->scratch.write("set/a.xml", vocFile());
        importDataset({m_user->scratch / "set"}, m_user->scratch / "p", {});
        m_user->open(m_user->scratch / "p", ui::MainWindow::Page::Dataset);
        const Dataset before = m_user->dataset();
        m_user->scratch.write("set/a.xml", vocFile(vocObject("dog", "50", "70")));
        m_user->drop(m_user->scratch / "set");
        m_user->find<QComboBox>("existing")->setCurrentIndex(1);
        confirmImport();
        QTRY_VERIFY(m_user->find<QTreeWidget>("changes"));
        const QTreeWidgetItem* change = m_user->find<QTreeWidget>("changes")->topLevelItem(0);
        QCOMPARE(change->text(0) + change->text(1) + change->text(2) + change->text(3), "a.jpg110");
        QVERIFY(m_user->dataset() == before);

        m_user->click("replace");
        QTRY_COMPARE(listing(m_user->dataset()), "a train: dog 50 20 20 40,\n");
        m_user->window->document().undoStack().undo();
        QVERIFY(m_user->dataset() == before);
        QTRY_VERIFY(m_user->window->document().isStored());
        QVERIFY(openProject(m_user->scratch / "p").dataset == before);
    }

    void twinsAreMergedAndMovedImagesFound()
    {
        m_user->scratch.writeImage("old/a.jpg");
        m_user->scratch.write("old/a.xml",
                              vocFile(vocObject("Car", "1", "9") + vocObject("car ", "20", "40") +
                                      vocObject("car", "50", "70")));
        importDataset({m_user->scratch / "old"}, m_user->scratch / "p", {});
        fs::rename(m_user->scratch / "old", m_user->scratch / "new");
        m_user->open(m_user->scratch / "p", ui::MainWindow::Page::Dataset);
        m_user->clickTab("datasetTabs", 2);
        QTRY_VERIFY(m_user->isUsable("mergeTwins"));
        m_user->click("mergeTwins");
        QCOMPARE(m_user->dataset().classNames(), std::vector<std::string>{"car"});

        QTRY_VERIFY(m_user->window->document().isStored());
        m_user->find<QAction>("relink")->trigger();
        chooseFolder(m_user->scratch / "new");
        QTRY_COMPARE(m_user->dataset().images.at(0).file, m_user->scratch / "new/a.jpg");
        QCOMPARE(m_user->dataset().boxCount(), 3U);
    }

    void labelsAreExportedInTheChosenFormat()
    {
        m_user->open(smallProject(m_user->scratch, 2, 1), ui::MainWindow::Page::Export);
        m_user->find<QComboBox>("exportFormat")->setCurrentText("CVAT");
        m_user->click("exportLabels");
        chooseFolder(m_user->scratch.path());
        QTRY_VERIFY(m_user->bannerWith("Images: 3"));
        QCOMPARE(read(m_user->scratch / "project cvat").format, "cvat");
        QVERIFY(!m_user->isUsable("exportModel"));
    }

    void aModelIsExportedAndItsFindingsShown()
    {
        const Path project = smallProject(m_user->scratch, 2, 1);
        runCli({"train", project, "--model", "fcos-nano", "--size", "64", "--steps", "2"});
        m_user->open(project, ui::MainWindow::Page::Export);
        QTRY_VERIFY(m_user->isUsable("exportModel"));
        m_user->find<QComboBox>("modelFormat")->setCurrentText("ONNX, raw");
        m_user->click("exportModel");
        QTRY_VERIFY(m_user->find<QFileDialog>());
        m_user->find<QLineEdit>("fileNameEdit")->setText("mine");
        static_cast<QDialog*>(m_user->find<QFileDialog>())->accept();
        AWAIT(m_user->find<QLabel>("exportVerdict"));
        QCOMPARE(m_user->find<QLabel>("exportVerdict")->text(),
                 "mine.onnx was exported and verified.");
        QCOMPARE(readJson(project / "mine-onnx/description.json")["raw"], true);
    }

    void diagnosticsCanBeCopied()
    {
        m_user->find<QAction>("diagnostics")->trigger();
        AWAIT(m_user->isUsable("copyReport"));
        m_user->click("copyReport");
        VERIFY_CONTAINS(QGuiApplication::clipboard()->text().toStdString(), "\nlibtorch ");
    }
};

QTEST_MAIN(ExchangeTest)
#include "exchange_test.moc"
