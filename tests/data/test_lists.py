import pytest


@pytest.mark.parametrize(
    ("content", "settings"),
    [
        ("frequency\tspecies\n1\t3\n4\t1\n", {}),
        ("abundance,n_species\n4,1\n1,3\n", {}),
        ("1\t3\n4\t1\n", {"name": "reads_hist.txt"}),
        ("1 3\n2 0\n4 1\n", {"layout": "frequencies"}),
        ("0\t99\n1\t3.0\n4\t1.0\nTotal\t4\n", {"layout": "frequencies"}),
        ("species,frequency\n3,1\n1,4\n", {"layout": "frequencies"}),
        ('"","Var1","Freq"\n"1","1",3\n"2","4",1\n', {"layout": "frequencies"}),
        ("1\n1\n4\n0\n1\n", {"layout": "abundances"}),
        ("My sample\n\n1\n1\n4\n1\n", {"layout": "abundances"}),
        ("1 1 4 1", {"layout": "abundances"}),
        ("1,1,4,1\n", {"layout": "abundances"}),
        ("a,b,c,d\n1,1,4,1\n", {"layout": "abundances"}),
        ("count\n1\n1\n4\n1\n", {}),
        ("species,count\na,1\nb,1\nc,4\nd,1\nTotal,7\n", {}),
        ("species,frequency\nyear,1\nb,1\nc,4\nd,1\n", {}),
        ("a b\t1\nb\t1\nc\t4\nd\t1\n", {"layout": "abundances"}),
        ("  1 a\n  1 b\n  4 c\n  1 d\n", {"layout": "abundances"}),
        ("a\t1\nb\t1\nc\t4\nd\t1\n__no_feature\t90\n__ambiguous\t3\n", {"layout": "abundances"}),
        ("species,total\na,1\nb,1\nc,4\nd,1\n", {"layout": "abundances"}),
        ("family,species,n\nf,a,1\nf,b,1\nf,c,4\ng,d,1\n", {"layout": "abundances"}),
    ],
)
def test_forms_of_one_sample(read, content, settings):
    assert list(read(content, **settings).pooled().abundances()) == [1, 1, 1, 4]


def test_a_billion_species_need_no_memory(read):
    dataset = read("frequency,species\n1,1000000000\n2,5\n")
    assert dataset.survey is None
    assert dataset.sample("survey").species == 10**9 + 5


@pytest.mark.parametrize("content", ["1\t3\n4\t1\n", "species,frequency\n1,3\n2,5\n", "3\n1\n"])
def test_bare_numbers_do_not_state_a_layout(read, content):
    with pytest.raises(ValueError, match="set `layout`"):
        read(content)


@pytest.mark.parametrize(
    ("content", "layout", "problem"),
    [
        ("1,3\n2,1\n1,4\n", "frequencies", "row 3.*listed twice"),
        ("NaN,3\n2,1\n", "frequencies", "row 1.*not a number"),
        ("1,3,4\n2,1,5\n", "frequencies", "two columns"),
        ("species,count\n1,20\n2,3\n", "frequencies", "layout: abundances"),
        ("frequency,species\n1,20\n2,3\n", "abundances", "states its layout"),
        ("1,0\n", "frequencies", "no individuals"),
        ("NA\n2\n3\n", "abundances", "row 1.*not a number"),
        ("oak,NA\nelm,2\nash,3\n", "abundances", "row 1.*not a number"),
        ("0.5\n0.3\n0.2\n", "abundances", "relative abundances"),
        ("name,x,y\na,1,2\nb,3,4\n", "abundances", "at most one column of names"),
    ],
)
def test_refusals(read, content, layout, problem):
    with pytest.raises(ValueError, match=problem):
        read(content, layout=layout)


def test_ignoring_every_column_is_refused(read):
    with pytest.raises(ValueError, match="no column of counts"):
        read("count\n5\n", layout="abundances", ignore=["count"])


def test_mean_is_a_word_unless_its_number_agrees(read):
    words = "word\tcount\nthe\t9\nof\t5\ncat\t1\nmean\t{}\n"
    assert read(words.format(2), layout="abundances").pooled().species == 4
    with pytest.raises(ValueError, match="'mean' may be metadata"):
        read(words.format(5), layout="abundances")
    assert read(words.format(5), layout="abundances", ignore=["mean"]).pooled().species == 3
