<Data>
<Node><name>node01</name><state>free</state><np>8</np><properties>fast</properties><status>physmem=32gb</status></Node>
<Node><name>node02</name><state>free</state><np>8</np><properties>fast</properties><status>physmem=32gb</status></Node>
<Node><name>node03</name><state>free</state><np>8</np><properties>fast</properties><status>physmem=32gb</status></Node>
<Node><name>node04</name><state>free</state><np>8</np><properties>fast</properties><status>physmem=32gb</status></Node>
<Node><name>node05</name><state>free</state><np>16</np><properties>bigmem</properties><status>physmem=256gb</status></Node>
<Node><name>node06</name><state>down</state><np>8</np><properties>fast</properties><note>fan failed</note></Node>
<Node><name>gpu01</name><state>free</state><np>8</np><properties>gpu</properties><gpus>2</gpus><status>physmem=64gb</status></Node>
</Data>
