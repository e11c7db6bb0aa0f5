"""The words that engineers use whatever the subject. In a graph of three turns, no count tells "store" from "S3"."""

EVERYDAY_STEMS = frozenset(
    """
    abil abl absolut accept access accid accord account accur achiev across act action activ actual adapt add addit
    address adjust admin advanc advic affect afternoon age agent ago agre ahead aim alert align allow almost alon along
    alreadi alright altern although alway amaz amount analysi analyz annoy anoth answer anybodi anymor anyon anyth
    anyway anywher apart api app appar appear append appli applic appreci approach appropri approv architectur area
    argument around array arriv ask aspect assert assign assum assumpt attach attempt attent attribut author auto
    automat avail averag avoid awar away awesom back backend background bad bar base basic batch beauti becom begin
    behavior behaviour behind believ belong benefit besid best better beyond big bit blank block bodi book boolean
    bother bottom bound box branch break brief bring broad browser btw bug build bump bunch busi button buy byte cach
    calcul call caller cancel cant captur care carri case catch categori caus center certain chanc chang charact chat
    cheap check child choic choos ci citi claim clarifi class clean cleanup clear cli click client clone close code
    codebas collect color column combin come command comment commit common communiti compani compar comparison compat
    compil complet complex complic compon comput concept concern condit config configur confirm conflict confus connect
    consid consist constant construct contain content context continu control convers convert cool copi core correct
    cost count coupl cours cover coverag crash creat creation critic current custom cut daili data databas date day dead
    deal debug decid decis declar deep default defin definit delay delet demo depend deploy describ descript design
    detail detect determin dev develop didnt diff differ difficult dig dir direct directori disabl discov discuss disk
    display doc document doesnt dont doubl doubt download draft drive drop due dump duplic earli earlier easi easier
    easili eat edg edit effect effici effort eight either element els elsewher email empti enabl encourag end endpoint
    enforc engin enjoy enough ensur enter entir entri env environ equal equival error especi essenti etc even evening
    event eventu ever everi everybodi everyon everyth everywher exact examin exampl excel except excit exclud execut
    exist exit expand expect expens experi explain explan explicit explor export expos extend extens extern extra
    extract face fact fail failur fair fall fallback fals famili far fast faster favor favorit favour featur feed
    feedback feel fetch field figur file fill filter final find fine finish fire first fit five fix flag flow focus
    folder follow forc forget form format forward four frame free fresh friend front frontend full fulli fun func
    function futur game gap general generat generic get git give glad global go goal gonna good grab great group grow
    guess guid guy half hand handl handler hang happen happi hard head header hear heavi hello help helper hey hi hide
    high histori hit hmm hold home honest hook hope host hour hous howev huge human id idea ideal ident identifi ignor
    im imag imagin immedi impact implement import imposs improv includ incorrect increas inde independ index indic
    individu info inform init initi inlin input insert insid inspect inspir instal instanc instead instruct integr
    intend intent interest interfac internal introduc invalid investig invok involv isnt issu item iter job join jump
    keep key kick kid kill kind know label lack land languag larg larger last late later latest launch layer layout lead
    learn least leav left legaci length less let level lib librari life light like limit line link lint list listen
    littl live load local locat lock log logic long longer look loop lose lot love low lower luck machin main maintain
    major make man manag mani manual map mark master match matter max maximum may mayb mean measur mechan meet member
    memori mention menu merg mess messag method middl migrat min mind minim minimum minor minut miss mistak mix mode
    model modifi modul moment money month morn most move much multipl name natur near necessari need neither nest
    network never new newer news next nice night nil nine nobodi non none nope normal note noth notic now null number
    object obvious occur odd offer often oh ok okay old older one open oper option order organiz origin otherwis output
    outsid overal overrid overview packag page pain pair parallel param paramet parent pars part partial particular pass
    past paste patch path pattern pay pend peopl per perfect perform perhap period permiss person phase photo pick
    pictur piec place plain plan platform play pleas pls plus point popular port posit possibl post potenti power pr
    practic prefer prefix prepar present preserv press pretti prevent previous price primari print prior prioriti privat
    probabl problem proceed process prod produc product program progress project prompt proper properti propos protect
    proud provid public publish pull purpos push put qualiti queri question queue quick quiet quit rais random rang rare
    rate rather raw re reach read readi readm real realiz realli reason rebas receiv recent recommend record recov reduc
    redund ref refactor refer reflect refresh regard regist regular reject relat releas relev reli reliabl remain rememb
    remind remot remov renam render repeat replac repli repo report repositori repres reproduc request requir rerun
    research reset resolv resourc respect respond respons rest restart restor result resum retri return reus revert
    review rewrit rid right risk role roll room root rough round rout row rule run safe sampl save say scan scenario
    schedul school scope screen script search second section secur see seem select send sens separ sequenc serv server
    servic session set setup seven sever shape share shell ship short show side sign signal silent similar simpl simpler
    simpli simplifi sinc singl sit site situat six size skip slight slow small smaller solid solut solv somebodi somehow
    someon someth sometim somewher soon sorri sort sound sourc space speak spec special specif specifi speed spend split
    spot src stabl stack stage stand standard start state statement static status stay step stick still stop storag
    store stori straight strang strategi strict string strip strong struct structur stuck stuff style subject submit
    succeed success suggest suit summar summari super support suppos sure surpris switch sync system tabl tag take talk
    target task team tell temp templat temporari ten term termin test text thank that there thing think third though
    three throw ticket tidi time tini titl today todo togeth tomorrow tonight tool top topic total touch tough toward
    trace track treat tree tri trigger troubl true trust turn tweak twice two type typic ui unclear understand undo
    unexpect uniqu unit unknown unless unnecessari unrel unus updat upgrad upload upon url usag use user usual util
    valid valu variabl various verifi version via view visibl vs wait walk wanna want warn wast watch way web week
    weekend weird welcom well what whatev whenev whether whole wide win window wire wish within without woman wonder
    wont word work worker workflow world worri wors worth wow wrap wrapper write wrong yeah year yep yes yesterday yet
    young zero
    """.split()  # noqa: SIM905
)
