"""A small file of each format. The articles, people and numbers are made up."""

import json

PUBMED = """<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "pubmed_250101.dtd">
<PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID Version="1">101</PMID><Article>
  <Journal><JournalIssue><Volume>7</Volume><PubDate><Year>2019</Year><Month>Mar</Month><Day>05</Day></PubDate>
  </JournalIssue><Title>Journal of Hearts</Title></Journal>
  <ArticleTitle>Digoxin after <i>E. coli</i> sepsis.</ArticleTitle>
  <Abstract>
    <AbstractText Label="METHODS"><b>Ménière</b> <i>cases</i> with 10<sup>9</sup> cells and CO<sub>2</sub> at<mml:math
      xmlns:mml="http://www.w3.org/1998/Math/MathML"><mml:mi>alpha</mml:mi><mml:mn>5</mml:mn></mml:math>.</AbstractText>
    <AbstractText Label="">Ca<sup>2+</sup> fell in asthma<sup>3</sup>.</AbstractText>
    <CopyrightInformation>Ours.</CopyrightInformation>
  </Abstract>
  <AuthorList><Author><LastName>Smith</LastName><ForeName>Jo A</ForeName><Initials>JA</Initials></Author>
    <Author ValidYN="N"><LastName>Smiht</LastName></Author>
    <Author><CollectiveName>Heart Group</CollectiveName></Author></AuthorList>
  <Language>eng</Language>
  <PublicationTypeList><PublicationType>Journal Article</PublicationType></PublicationTypeList></Article>
  <ChemicalList><Chemical><RegistryNumber>0</RegistryNumber><NameOfSubstance UI="D004077">Digoxin</NameOfSubstance>
  </Chemical></ChemicalList>
  <CommentsCorrectionsList><CommentsCorrections RefType="RetractionIn"><PMID>999</PMID></CommentsCorrections>
  </CommentsCorrectionsList>
  <MeshHeadingList><MeshHeading><DescriptorName UI="D006333" MajorTopicYN="N">Heart Failure</DescriptorName>
    <QualifierName MajorTopicYN="Y">drug therapy</QualifierName><QualifierName>mortality</QualifierName></MeshHeading>
    <MeshHeading><DescriptorName UI="D006801" MajorTopicYN="N">Humans</DescriptorName></MeshHeading></MeshHeadingList>
  </MedlineCitation><PubmedData><ArticleIdList><ArticleId IdType="doi">10.1000/ABC</ArticleId></ArticleIdList>
  <ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.1000/cited</ArticleId>
  <ArticleId IdType="pmc">PMC5</ArticleId></ArticleIdList></Reference></ReferenceList></PubmedData></PubmedArticle>
<PubmedBookArticle><BookDocument><PMID>102</PMID><Book><BookTitle>Heart Notes</BookTitle>
  <PubDate><MedlineDate>1998 Dec-1999 Jan</MedlineDate></PubDate>
  <AuthorList Type="editors"><Author><LastName>Ed</LastName></Author></AuthorList></Book>
  <ArticleTitle>Gout</ArticleTitle><AuthorList Type="authors"><Author><LastName>Li</LastName><Initials>W</Initials>
  </Author></AuthorList><PublicationType>Review</PublicationType>
  <Abstract><AbstractText>Toes hurt.</AbstractText></Abstract></BookDocument></PubmedBookArticle>
<DeleteCitation><PMID Version="1">7</PMID><PMID Version="1">8</PMID></DeleteCitation>
</PubmedArticleSet>
"""

MEDLINE = """PMID- 101
STAT- MEDLINE
DP  - 2019 Mar 5
TI  - Digoxin after E. coli
      sepsis.
LID - 10.1000/ABC [doi]
AB  - Ménière cases with
      HIV - one only.
AU  - Smith JA
CN  - Heart Group
LA  - eng
PT  - Journal Article
JT  - Journal of Hearts
RN  - 0 (Digoxin)
RIN - J Hearts. 2020
MH  - Heart Failure/*drug therapy/mortality
MH  - Humans
SO  - J Hearts. 2019 Mar 5;7.

PMID- 102
STAT- MEDLINE
TI  - Gout
SO  - J Toes.
"""

RIS = """Provider: A library

TY  - JOUR
T1  - Digoxin after E. coli sepsis.
A1  - Smith, Jo A.
JF  - Journal of Hearts
PY  - 2019
DA  - Mar 5
DB  - Embase
C5  - 101
DO  - https://doi.org/10.1000/ABC
LA  - English
N2  - Ménière cases with
CO - oximetry.
KW  - heart failure
sepsis
ER  -

TY  - BOOK
ID  - 2
TI  - Gout
AU  - Li, W.
PY  - 1998///
ER  -
"""

PUBMED_CSV = """PMID,Title,Authors,Citation,First Author,Journal/Book,Publication Year,PMCID,DOI,Included
101,Digoxin after E. coli sepsis.,"Smith JA, Li W.",J Hearts. 2019 Mar 5;7:1.,Smith JA,J Hearts,2019,PMC9,10.1000/ABC,y
102,Gout in Ménière,Li W.,,Li W,J Toes,1998,,,n
"""

EMBASE_CSV = """"SEARCH QUERY","digoxin"
------

Title,Author Names,Source title,Publication Year,Abstract,Emtree Drug Index Terms,Article Language,Medline PMID,PUI,DOI
Digoxin,"Smith J.A., Li W.-X.",Heart,2019,Ménière.,"digoxin (a, b), 2,4 dinitrophenol",Japanese,101,L1000001,10.1000/ABC
Gout,Li W.,Toes,1998,,,English,,L1000002,
"""

JATS = r"""<!DOCTYPE article PUBLIC "-//NLM//DTD JATS//EN" "JATS-archivearticle1.dtd">
<article article-type="review-article" xml:lang="de"><front>
<journal-meta><journal-title-group><journal-title>Hearts</journal-title></journal-title-group></journal-meta>
<article-meta><article-id pub-id-type="pmc">9</article-id><article-id pub-id-type="doi">10.1000/ABC</article-id>
<title-group><article-title>Digoxin &alpha; <italic>now</italic></article-title></title-group>
<contrib-group><contrib contrib-type="author"><name><surname>Smith</surname><given-names>Jo A</given-names></name>
</contrib><contrib contrib-type="editor"><name><surname>Ed</surname></name></contrib></contrib-group>
<pub-date pub-type="pmc-release"><year>2021</year></pub-date>
<pub-date pub-type="epub"><day>5</day><month>3</month><year>2019</year></pub-date>
<abstract><sec><title>Aim</title><p>Ménière.</p></sec></abstract></article-meta></front>
<body><sec><title>Methods</title><p>We saw gout<xref>1</xref> [<xref>2</xref>].</p><p>At <inline-formula><alternatives>
<tex-math><![CDATA[\begin{document}<?xml x\end{document}]]></tex-math><mml:math><mml:mi>x</mml:mi></mml:math>
</alternatives></inline-formula> it fell.</p><table-wrap><table><tr><td>dose</td><td>5</td></tr></table></table-wrap>
</sec></body><back><ref-list><ref><label>1</label><element-citation><surname>Li</surname><source>Toes</source>
<pub-id pub-id-type="pmid">102</pub-id></element-citation></ref></ref-list></back></article>
"""

TRIAL_XML = """<clinical_study><id_info><nct_id>NCT00000001</nct_id></id_info><brief_title>Digoxin</brief_title>
<brief_summary><textblock>
    Ménière cases
    are treated.
</textblock></brief_summary><overall_status>Active, not recruiting</overall_status>
<start_date>March 2019</start_date><phase>Phase 1/Phase 2</phase><enrollment>40</enrollment><condition>Gout</condition>
<intervention><intervention_name>digoxin</intervention_name></intervention>
<eligibility><criteria><textblock>Adults

  No sepsis</textblock></criteria><gender>Both</gender><minimum_age>6 Months</minimum_age>
<maximum_age>N/A</maximum_age></eligibility><condition_browse><mesh_term>Gout</mesh_term></condition_browse>
</clinical_study>
"""

STUDY = {
    "protocolSection": {
        "identificationModule": {"nctId": "NCT00000001", "briefTitle": "Digoxin"},
        "descriptionModule": {"briefSummary": "Ménière cases are treated."},
        "statusModule": {"overallStatus": "ACTIVE_NOT_RECRUITING", "startDateStruct": {"date": "2019-03"}},
        "designModule": {"phases": ["PHASE1", "PHASE2"], "enrollmentInfo": {"count": 40}},
        "conditionsModule": {"conditions": ["Gout"]},
        "armsInterventionsModule": {"interventions": [{"name": "digoxin"}]},
        "eligibilityModule": {"eligibilityCriteria": "Adults\nNo sepsis", "sex": "ALL", "minimumAge": "6 Months"},
    },
    "derivedSection": {"conditionBrowseModule": {"meshes": [{"id": "D006073", "term": "Gout"}]}},
}

GRANT = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE us-patent-grant SYSTEM "us-patent-grant-v45.dtd" [ ]>
<us-patent-grant lang="EN"><us-bibliographic-data-grant>
<publication-reference><document-id><country>US</country><doc-number>09000001</doc-number><kind>B2</kind>
<date>20190305</date></document-id></publication-reference>
<application-reference><document-id><doc-number>15000001</doc-number><date>20170102</date></document-id>
</application-reference><priority-claims><priority-claim><country>JP</country><doc-number>2016-1</doc-number>
<date>20160104</date></priority-claim></priority-claims><classifications-cpc><main-cpc><classification-cpc>
<section>A</section><class>61</class><subclass>K</subclass><main-group>31</main-group><subgroup>7048</subgroup>
</classification-cpc></main-cpc></classifications-cpc><invention-title>Digoxin patch</invention-title>
<us-references-cited><us-citation><patcit><document-id><country>US</country><doc-number>2002/0000005</doc-number>
<kind>A1</kind></document-id></patcit></us-citation></us-references-cited><us-parties><inventors><inventor><addressbook>
<last-name>Smith</last-name><first-name>Jo A.</first-name></addressbook></inventor></inventors></us-parties>
<assignees><assignee><addressbook><orgname>Patch Co</orgname></addressbook></assignee></assignees>
</us-bibliographic-data-grant><abstract><p>For Ménière.</p></abstract>
<description><?SUMM end="lead"?><heading>FIELD</heading><p>Patches.</p></description>
<claims><claim><claim-text>1. A patch with:<claim-text>digoxin.</claim-text></claim-text></claim></claims>
</us-patent-grant>
"""
APPLICATION = GRANT.replace("grant", "application").replace("09000001", "20190000001").replace("B2", "A1")

OHSUMED = """.I 1
.U
87000001
.S
J Hearts 8703; 7(1):1-2
.M
Heart Failure/*DT/MO; Gout/*; Human.
.T
Digoxin in Ménière.
.P
JOURNAL ARTICLE; REVIEW.
.W
It helps.
.A
Smith JA; Li W.
.I 2
.W
Toes
hurt.
"""

TREC = """<DOC>
<DOCNO> AP-1 </DOCNO>
<HEADLINE>Digoxin
in Ménière</HEADLINE><BYLINE>Smith</BYLINE>
<TEXT><P>R&D found p < 0.05 &amp; x > 1.</TEXT>
</DOC>
<DOC><DOCNO>AP-2</DOCNO>Toes hurt.</DOC><DOC><DOCNO>AP-3</DOCNO></DOC>
"""

PUBTATOR = "101|t|Digoxin | Ménière\n101|a|It helps.\n101\t0\t7\tDigoxin\tChemical\tD004077\n\n102|t|Gout\n102|a|\n"

WIKI = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="de"><siteinfo><dbname>dewiki</dbname>
<namespaces><namespace key="0"/><namespace key="14">Kategorie</namespace></namespaces></siteinfo>
<page><title>Podagra</title><ns>0</ns><id>1</id><redirect title="Gout"/></page>
<page><title>Talk:Gout</title><ns>1</ns><id>2</id></page>
<page><title>Gout</title><ns>0</ns><id>3</id>
<revision><timestamp>2001-01-01T00:00:00Z</timestamp><text>Old.</text></revision>
<revision><timestamp>2019-03-05T00:00:00Z</timestamp><text>{{Infobox|a=b}}'''Gout''' hurts [[toe]]s&lt;ref>Li&lt;/ref>.
[[File:a.png|thumb|A toe]]
== Care ==
Give {{convert|5|mg}} of [[Colchicine|it]] in Ménière. [[Kategorie:Joint_diseases|G]]</text></revision></page>
</mediawiki>
"""

SAMPLES = {
    "pubmed.xml": PUBMED,
    "medline.nbib": MEDLINE,
    "export.ris": RIS,
    "pubmed.csv": PUBMED_CSV,
    "embase.csv": EMBASE_CSV,
    "jats.nxml": JATS,
    "trial.xml": TRIAL_XML,
    "trial.json": json.dumps(STUDY, indent=1, ensure_ascii=False),
    "patents.xml": GRANT + APPLICATION,
    "ohsumed.87": OHSUMED,
    "trec.sgml": TREC,
    "corpus.pubtator": PUBTATOR,
    "wiki.xml": WIKI,
}
